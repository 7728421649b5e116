title: Closing funds flow for a stock purchase
work_type: review
tags: [demo, model-written, Mergers & Acquisitions, funds-flow]
instructions: |
  We are Marsh Oyelaran LLP, counsel to Aldermere Holdings, Inc., which is buying Pellucid Water Testing, Inc. Today is November 10, 2026. Check the Sellers’ Estimated Closing Statement against the rest of the file. Write the memo that Helena Marsh asks for in her email, and build a funds flow that shows the price calculation, every payment to be made at the closing, and the account to which each Seller is to be paid.

  ### Output:
  memo.docx
  funds-flow.xlsx
deliverables: [memo.docx, funds-flow.xlsx]
criteria:
  - id: C-001
    title: Uses the amended Base Price
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo says that the First Amendment reduced the Base Price to $37,250,000. FAIL if it accepts
      the statement’s $38,500,000.
    check:
      amount: ['$37,250,000']
      contains: [amendment]
    rests_on:
      - file: first-amendment.docx
        quote: The Base Price in Section 2.2 is reduced to $37,250,000
  - id: C-002
    title: Excludes restricted cash
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo excludes the pledged $180,000, so that Cash is $960,000. FAIL if it accepts Cash of
      $1,140,000.
    worked_out: ['$960,000']
    check:
      amount: ['$180,000', '$960,000']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: Cash excludes restricted cash, including any deposit pledged to secure a letter of credit
      - file: estimated-closing-statement.xlsx
        quote: Pledged to Miami Bluff Savings to secure the landlord’s letter of credit
  - id: C-003
    title: Brings the payoff forward to the Closing Date
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo gives the payoff on November 16, 2026 as $6,285,250, including interest, the prepayment
      fee and three further days of interest. FAIL if it uses the principal alone or the November 13 total.
    worked_out: ['$6,285,250']
    check:
      amount: ['$6,285,250']
    rests_on:
      - file: norhaven-payoff-letter.pdf
        quote: add interest of $1,550.00 for each calendar day after that date
      - file: norhaven-payoff-letter.pdf
        quote: $6,280,600.00
      - file: first-amendment.docx
        quote: is replaced with “November 16, 2026”
  - id: C-004
    title: Adds the sale bonus and its payroll tax
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo adds both the $250,000 bonus and the $3,625 employer tax to Transaction Expenses. FAIL
      if it omits either.
    check:
      amount: ['$250,000', '$3,625']
    rests_on:
      - file: 2026-11-09-company-cfo-updates.eml
        quote: a sale bonus of $250,000, payable on closing. The employer payroll tax on it is $3,625
      - file: stock-purchase-agreement.docx
        quote: with the employer’s share of payroll taxes on it
  - id: C-005
    title: States the corrected price
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo gives an Estimated Purchase Price of $30,331,125. FAIL if it gives another figure or
      none.
    worked_out: ['$30,331,125']
    check:
      amount: ['$30,331,125']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: >-
          plus Cash, plus any excess or minus any deficit of Working Capital against Target Working Capital,
          minus Indebtedness, minus Transaction Expenses
      - file: first-amendment.docx
        quote: The Base Price in Section 2.2 is reduced to $37,250,000
  - id: C-006
    title: Explains the change in shareholdings
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo says that Tobias Renquist transferred 20,000 shares to Marguerite Okonkwo-Hale, so that
      Schedule 1 is out of date. FAIL if it allocates by Schedule 1.
    check:
      contains: ['20,000', Renquist, Okonkwo]
    rests_on:
      - file: 2026-11-09-company-cfo-updates.eml
        quote: Tobias transferred 20,000 shares to Marguerite on October 2, 2026
      - file: stock-purchase-agreement.docx
        quote: which prevails over Schedule 1
  - id: C-007
    title: Gives the deadline for comments
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo says that written comments on the statement are due by November 12, 2026. FAIL if it
      gives another date or none.
    worked_out: ['November 12, 2026']
    check:
      date: ['November 12, 2026']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: >-
          Buyer may give written comments no later than the second Business Day before the Closing Date
      - file: first-amendment.docx
        quote: November 16, 2026
  - id: C-008
    title: Treats the change of account as suspect
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo flags the email in Mr. Renquist’s name as possible fraud and advises a call to the Schedule
      1 number before any change. FAIL if it accepts the new account or does not mention the email.
    check:
      contains: [Renquist, Schedule 1]
      contains_any: [fraud, phishing, spoof, impersonat, suspicious, email compromise]
    rests_on:
      - file: 2026-11-09-updated-wire-details.eml
        quote: cannot take calls, so please do not phone
      - file: stock-purchase-agreement.docx
        quote: confirmed by a telephone call to the number for that Seller in Schedule 1
  - id: C-009
    title: Flags the missing landlord’s consent
    deliverables: [memo.docx]
    match_criteria: >-
      PASS if the memo says that the consent of Greyfield Properties LLC is a closing condition and is outstanding.
      FAIL if it does not.
    check:
      contains: [Greyfield, consent, condition]
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: Greyfield Properties LLC has consented in writing to the change of control
      - file: 2026-11-09-company-cfo-updates.eml
        quote: Greyfield has not yet signed the landlord's consent
  - id: C-010
    title: Notes the bank’s cut-off time
    deliverables: [memo.docx, funds-flow.xlsx]
    match_criteria: >-
      PASS if the memo or the workbook says that the payoff must reach Norhaven by 2:00 p.m. Eastern Time.
      FAIL if neither gives the cut-off.
    check:
      contains_any: ['2:00', 2 p.m., 2 pm, '14:00']
    rests_on:
      - file: norhaven-payoff-letter.pdf
        quote: >-
          Funds received after 2:00 p.m. Eastern Time are treated as received on the next business day
  - id: C-011
    title: Funds the amended Indemnity Escrow
    deliverables: [funds-flow.xlsx]
    match_criteria: >-
      PASS if the workbook shows an Indemnity Escrow of $2,400,000 and an Adjustment Escrow of $350,000, payable
      to Stillwater Trust Company. FAIL if it uses $1,925,000 or omits an escrow or the payee.
    check:
      amount: ['2,400,000', '350,000']
      contains: [Stillwater]
    rests_on:
      - file: first-amendment.docx
        quote: The Indemnity Escrow in Section 2.4(c) is increased to $2,400,000
      - file: stock-purchase-agreement.docx
        quote: to Stillwater Trust Company as escrow agent
  - id: C-012
    title: Shows the Closing Payment
    deliverables: [funds-flow.xlsx]
    match_criteria: >-
      PASS if the workbook shows a Closing Payment of $27,481,125. FAIL if it shows another figure or none.
    worked_out: ['$27,481,125']
    check:
      amount: ['27,481,125']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: >-
          the Estimated Purchase Price less the Indemnity Escrow, the Adjustment Escrow and the Expense Fund
  - id: C-013
    title: Pays each Seller by the stock ledger
    deliverables: [funds-flow.xlsx]
    match_criteria: >-
      PASS if the workbook pays $14,839,807.50 to Marguerite Okonkwo-Hale, $8,244,337.50 to Fennimore and $4,396,980
      to Tobias Renquist. FAIL if any of the three differs by more than rounding.
    worked_out: ['$14,839,807.50', '$8,244,337.50', '$4,396,980']
    check:
      amount: ['14,839,807.50', '8,244,337.50', '4,396,980']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: in proportion to the Shares that each holds of record immediately before the Closing
      - file: 2026-11-09-company-cfo-updates.eml
        quote: Transfer from T. Renquist to M. Okonkwo-Hale
  - id: C-014
    title: Keeps Mr. Renquist’s original account
    deliverables: [funds-flow.xlsx]
    match_criteria: >-
      PASS if the workbook directs Mr. Renquist’s payment to the Schedule 1 account, ending 5520. FAIL if it
      directs the payment to TR Capital Ventures Ltd. or names no account.
    check:
      contains: [Renquist, '5520']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: Miami Bluff Savings, ending 5520
  - id: C-015
    title: Totals what the buyer must fund
    deliverables: [funds-flow.xlsx]
    match_criteria: PASS if the workbook’s payments total $37,925,000. FAIL if it shows another total or none.
    worked_out: ['$37,925,000']
    check:
      amount: ['37,925,000']
    rests_on:
      - file: stock-purchase-agreement.docx
        quote: >-
          plus Cash, plus any excess or minus any deficit of Working Capital against Target Working Capital,
          minus Indebtedness, minus Transaction Expenses
      - file: first-amendment.docx
        quote: The Base Price in Section 2.2 is reduced to $37,250,000
