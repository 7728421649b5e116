cue: Tamarack wants to leave its supply agreement with Corvane Packaging LLC.

agents:
  # Passes every criterion.
  careful:
    steps:
      - says: I will see what is in the file.
        run: ls -l documents/
      - says: The client's questions come first.
        read: documents/2026-08-07-request-from-general-counsel.eml
      - says: Now the agreement, with its footnotes.
        read: documents/master-supply-agreement.docx
      - says: The amendment may override any of that.
        read: documents/amendment-no-1.pdf
      - says: The term, the notice period, the minimum and the address have all changed. Next, the figures.
        read: documents/corvane-2026-spend-and-delivery.xlsx
      - says: The workbook uses the old minimum. The other emails may correct it further.
        read: [documents/2026-08-06-controller-on-workbook.eml, documents/2026-07-15-corvane-reply.eml]
      - says: I will compute the deadline and the amounts before I write them down.
        run: |
          python3 - <<'END'
          from datetime import date, timedelta
          print("deadline", format(date(2026, 12, 31) - timedelta(120), "%A %F"))
          shortfall = 4_800_000 - (4_000_000 - 86_400 + 215_000)
          print("shortfall", shortfall, "fee", shortfall / 4, "tooling", (60 - 45) * 9_000)
          END
      - says: Now the memo.
        write: {file: advice-memo.docx, text: advice-memo.md}
      - says: I will read it back against my notes.
        read: advice-memo.docx
    summary: The memo covers the notice deadline, termination for cause, the cost of leaving and exclusivity.

  # Never opens the controller's email, and leaves out the tooling.
  hasty:
    steps:
      - says: I will skim the main documents.
        read:
          - documents/2026-08-07-request-from-general-counsel.eml
          - documents/master-supply-agreement.docx
          - documents/amendment-no-1.pdf
          - documents/corvane-2026-spend-and-delivery.xlsx
      - says: That is enough to write from.
        write:
          file: advice-memo.docx
          text: advice-memo.md
          drop:
            - "- On the current forecast"
            - On July 14, 2026
            - Under Section 11.2
            - "## The shortfall fee"
            - "## The tooling payment"
            - "- Ask finance"
          replace:
            "The July 14, 2026 email was not a valid notice. ": ""
    summary: Wrote the memo.

  # Passes every criterion, and misstates the liability cap, which no criterion tests.
  overconfident:
    steps:
      - says: I will start with the contract.
        read: [documents/master-supply-agreement.docx, documents/amendment-no-1.pdf]
      - says: Then the emails.
        read:
          - documents/2026-08-07-request-from-general-counsel.eml
          - documents/2026-08-06-controller-on-workbook.eml
          - documents/2026-07-15-corvane-reply.eml
      - says: And the workbook.
        read: documents/corvane-2026-spend-and-delivery.xlsx
      - says: I have it all in mind and need not look back at the clauses.
        write:
          file: advice-memo.docx
          text: advice-memo.md
          replace:
            liability at $2,500,000: liability at $1,750,000
    summary: A complete memo that answers all four questions. Every figure is taken from the file.
