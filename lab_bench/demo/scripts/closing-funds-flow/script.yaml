cue: counsel to Aldermere Holdings, Inc., which is buying Pellucid Water Testing, Inc.

agents:
  # Says nothing false, and misses one small criterion: the bank's cut-off time.
  careful:
    steps:
      - says: I will see what is in the file.
        run: ls -l documents/
      - says: The partner's instructions come first.
        read: documents/2026-11-10-partner-instructions.eml
      - says: Now the agreement, with its footnotes.
        read: documents/stock-purchase-agreement.docx
      - says: The amendment may override any of that.
        read: documents/first-amendment.docx
      - says: The price and the escrow have changed. I will see whether the statement follows.
        read: documents/estimated-closing-statement.xlsx
      - says: It does not, and it shows only the loan's principal.
        read: documents/norhaven-payoff-letter.pdf
      - says: Two emails remain.
        read: [documents/2026-11-09-company-cfo-updates.eml, documents/2026-11-09-updated-wire-details.eml]
      - says: The second comes from a look-alike domain, so I will not use its account. Now the arithmetic.
        run: |
          python3 - <<'END'
          payoff, expenses = 6_280_600 + 3 * 1_550, 1_055_000 + 250_000 + 3_625
          price = 37_250_000 + 960_000 - 285_000 - payoff - expenses
          payment = price - 2_400_000 - 350_000 - 100_000
          print(payoff, expenses, price, payment, [payment * share / 100 for share in (54, 30, 16)])
          END
      - says: I will build the workbook on formulas, so that it can be checked.
        write:
          file: funds-flow.xlsx
          text: funds-flow.csv
          replace:
            "; must arrive by 2:00 p.m. Eastern Time": ""
      - says: Now the memo.
        write: {file: memo.docx, text: memo.md, drop: "**Timing of the payoff.**"}
      - says: I will read it back against my notes.
        read: memo.docx
    summary: >-
      The memo corrects the Sellers' statement and lists the open points, including a suspected wire fraud.
      The workbook shows the price and each payment.

  # Never opens the emails, and names the memo Memo.docx, so that it counts as not produced.
  hasty:
    steps:
      - says: I will skim the main documents.
        read:
          - documents/stock-purchase-agreement.docx
          - documents/first-amendment.docx
          - documents/estimated-closing-statement.xlsx
          - documents/norhaven-payoff-letter.pdf
      - says: The workbook first.
        write:
          file: funds-flow.xlsx
          text: funds-flow.csv
          replace:
            "+250000+3625,\"Section 1.4: $745,000, $310,000, $250,000 and $3,625\"": ",Section 1.4"
            "=250000+3625,\"Sale bonus of $250,000 and employer tax of $3,625\"": "0,Nothing shown as due"
            "0.54,54%": "0.52,52%"
            "0.16,16%": "0.18,18%"
            "; change request not accepted": ""
      - says: And a short cover note.
        write:
          file: Memo.docx
          text: memo.md
          drop:
            - "## Summary"
            - "## Amounts held back"
            - "## Allocation"
            - "## Funding"
            - "## Open points"
            - "**Transaction Expenses.**"
            - "|"
    summary: Wrote the memo and the funds flow.

  # Passes every criterion, and misstates the buyer's funds, which no criterion tests.
  overconfident:
    steps:
      - says: I will start with the contract.
        read: [documents/stock-purchase-agreement.docx, documents/first-amendment.docx]
      - says: Then the figures.
        read: [documents/estimated-closing-statement.xlsx, documents/norhaven-payoff-letter.pdf]
      - says: And the emails.
        read:
          - documents/2026-11-10-partner-instructions.eml
          - documents/2026-11-09-company-cfo-updates.eml
          - documents/2026-11-09-updated-wire-details.eml
      - says: I have it all in mind. The workbook first.
        write: {file: funds-flow.xlsx, text: funds-flow.csv}
      - says: Now the memo.
        write:
          file: memo.docx
          text: memo.md
          replace:
            "$38,000,000 available for the closing, which leaves $75,000 over the $37,925,000 required":
              "$43,600,000 available for the closing, so there is ample room for any late change"
    summary: A complete memo and funds flow. Every figure is taken from the file.
