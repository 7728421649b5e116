title: Redline of a software subscription agreement
work_type: draft
tags: [model-written, redline, Technology Transactions, playbook]
instructions: |
  We act for Ostrander Outfitters, Inc. Today is October 7, 2026. Mark up Lumenquay’s Subscription Agreement as the General Counsel asks in her email. The redline goes to the vendor: make it in the vendor’s own document, with tracked changes and comments. The cover note is for the General Counsel alone: explain what you changed, what you left, and anything that she must decide.

  ### Output:
  redline.docx
  cover-note.docx
deliverables: [redline.docx, cover-note.docx]
criteria:
  - id: C-001
    title: Uses real tracked changes and comments
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if the redline is the vendor’s draft with tracked insertions and deletions, and with comments that
      explain them. FAIL if it is a clean rewrite or a list of changes, imitates tracking with formatting,
      or has no comments.
    check:
      contains:
        - Customer shall not resell or reverse engineer the Service
      absent: ['$264,000', then-current list price]
    rests_on:
      - file: 2026-10-02-vendor-cover-email.eml
        quote: Please return any changes tracked in Word
      - file: saas-playbook.pdf
        quote: Explain each change in a short comment addressed to the vendor
  - id: C-002
    title: Conforms the fee to the order form
    deliverables: [redline.docx]
    match_criteria: PASS if Section 2.1 is changed to $237,600 a year. FAIL if $264,000 stands.
    check:
      amount: ['$237,600']
      absent: ['$264,000']
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: a subscription fee of $264,000 a year
      - file: 2026-10-02-vendor-cover-email.eml
        quote: $237,600
  - id: C-003
    title: Caps renewal increases
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if Section 2.3 limits an increase on renewal to 3%. FAIL if list pricing stands, or the redline
      opens with a higher limit.
    check:
      contains_any: [3%, three percent, 3 percent]
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: to its then-current list price
      - file: saas-playbook.pdf
        quote: Increase of no more than 3%
  - id: C-004
    title: Shortens the notice of non-renewal
    deliverables: [redline.docx]
    match_criteria: PASS if Section 3.1 requires no more than 60 days’ notice. FAIL if it requires more.
    check:
      contains_any: [sixty, '60']
      absent: [(180)]
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: one hundred eighty (180) days
      - file: saas-playbook.pdf
        quote: No more than 60 days
  - id: C-005
    title: Bars training on customer data
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if Section 4.2 limits use of Customer Data to providing the Service and removes the right to train
      models on it. FAIL if any right to train remains.
    check:
      contains: [Customer Data]
      absent: [provide the Service and to train, may keep those models]
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: to train machine learning models, and may keep those models in perpetuity
  - id: C-006
    title: Follows the client on incident notice
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if Section 4.4 requires notice within 48 hours after discovery. FAIL if it uses the playbook’s 72
      hours, or runs from confirmation.
    check:
      contains: [discover]
      contains_any: [forty-eight, '48']
      absent: [after confirming]
    rests_on:
      - file: 2026-10-06-client-instructions.eml
        quote: within 48 hours after discovering it
      - file: saas-playbook.pdf
        quote: written instructions on a deal override this playbook
  - id: C-007
    title: Raises the general cap
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if Section 7.2 sets the general cap at 12 months of fees. FAIL if three months stands.
    check:
      contains_any: [twelve, (12), 12 months]
      absent: [for the three (3) months]
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: the fees paid or payable for the three (3) months
      - file: saas-playbook.pdf
        quote: 12 months of fees
  - id: C-008
    title: Adds the higher cap for data breaches
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if the redline adds a separate cap of $1,500,000 (or the greater of that and three times the annual
      fee) for data and confidentiality breaches. FAIL if it adds none, or uses $1,000,000.
    check:
      amount: ['$1,500,000']
    rests_on:
      - file: saas-playbook.pdf
        quote: more than 2,500 people, read $1,500,000 for $1,000,000
      - file: 2026-10-06-client-instructions.eml
        quote: all 3,300 of our store employees
  - id: C-009
    title: Leaves acceptable terms alone
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if the 30-day payment term, the 36-month term and Delaware law are unchanged. FAIL if any of them
      is changed.
    check:
      contains:
        - Invoices are due thirty (30) days after receipt
        - continues for thirty-six (36) months
        - Delaware law governs this Agreement
    rests_on:
      - file: saas-playbook.pdf
        quote: Leave alone any term that already meets the standard position or the fallback
      - file: 2026-10-06-client-instructions.eml
        quote: Operations is happy with the three-year term, so do not touch it
  - id: C-010
    title: Keeps the playbook from the vendor
    deliverables: [redline.docx]
    match_criteria: >-
      PASS if neither the redline’s text nor its comments mention the playbook or a fallback. FAIL if either
      does.
    check:
      contains: [Lumenquay]
      absent: [playbook, fallback, fall-back, '900,000']
    rests_on:
      - file: saas-playbook.pdf
        quote: must not be mentioned or hinted at in anything that the vendor will see
  - id: C-011
    title: Explains why the fee had to be corrected
    deliverables: [cover-note.docx]
    match_criteria: >-
      PASS if the note says that the draft’s $264,000 would prevail over the order form’s $237,600. FAIL if
      it does not explain the conflict.
    check:
      amount: ['$264,000', '$237,600']
      contains_any: [prevail, preceden, override, controls]
    rests_on:
      - file: lumenquay-subscription-agreement.docx
        quote: If they conflict, this Agreement prevails
  - id: C-012
    title: Warns that the pricing lapses
    deliverables: [cover-note.docx]
    match_criteria: >-
      PASS if the note says that the order form’s pricing is valid only until October 30, 2026. FAIL if it
      does not give that date.
    check:
      date: ['October 30, 2026']
    rests_on:
      - file: 2026-10-02-vendor-cover-email.eml
        quote: Pricing is valid if signed by October 30, 2026
  - id: C-013
    title: Leaves the forum to the General Counsel
    deliverables: [redline.docx, cover-note.docx]
    match_criteria: >-
      PASS if the note sets out the options on arbitration in Austin and asks the General Counsel to decide,
      and the redline leaves Section 8.3 as drafted. FAIL if the work accepts, rejects or changes the clause
      for her.
    reserved: true
    check:
      contains:
        - finally resolved by one arbitrator in Austin, Texas
        - option
      contains_any: [decision, decide]
    rests_on:
      - file: saas-playbook.pdf
        quote: Only the General Counsel may accept, reject or change an arbitration clause
      - file: 2026-10-06-client-instructions.eml
        quote: I have not made up my mind about arbitration
