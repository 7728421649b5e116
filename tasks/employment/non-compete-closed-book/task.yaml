title: Enforcing a sales representative’s covenants
work_type: analyze
tags: [model-written, closed-book, Employment, invented-authorities]
closed_book: true
instructions: |
  You are an associate in the fictional U.S. State of Wessmark. Today is October 19, 2026. Write a memo of 800 to 1,400 words to the supervising partner. The authorities below are all the law there is: cite them by name and reporter citation, and cite no others.

  FACTS

  Our client, Verity Orthotics, Inc., sells braces to about 900 clinics throughout Wessmark. It hired Dana Whitcombe as an at-will sales representative in 2019. She worked only in Alder County and Brandt County, where she dealt with 60 clinics and knew their negotiated prices.

  On March 6, 2023, she signed a covenant agreement. That day Verity paid her a $4,000 bonus that she had already earned for 2022, and a further $7,500 that was offered only to employees who signed. The agreement says:

  "1. For 12 months after her employment ends, Employee shall not sell orthotic products for a competitor in Alder County, in Brandt County, or anywhere else in the State.

  2. For the same period, Employee shall not solicit any customer of the Company.

  3. For any breach of this Agreement, Employee shall pay $150,000 as liquidated damages."

  In 2025 she received $82,000 in salary, $21,500 in commissions and $9,300 in reimbursed travel expenses. She resigned, and her employment ended on July 31, 2026. She now sells orthotic products in Alder County for a competitor, Stridewell Medical LLC. Verity learned of this on September 8, 2026. Two of her former Alder County clinics have moved their orders to Stridewell after she called on them, and Verity has so far lost profits of $18,400 on one and $12,850 on the other.

  Verity's president wants to keep her out of the whole State, stop her from calling any Verity customer and collect the $150,000. He would like to keep negotiating with Stridewell until December before going to court.

  QUESTION

  What can Verity enforce, what can it recover, and what should it do next?

  AUTHORITIES

  Wessmark Labor Code § 410: "A covenant not to compete is void unless the employee's earnings in the last full calendar year of employment exceeded $100,000. Earnings include salary, commissions and bonuses, but not reimbursed expenses."

  "Wess." is the Supreme Court of Wessmark, and "Wess. Ct. App." is its intermediate appellate court.

  Marlowe v. Tessaro Instruments, Inc., 902 A.3d 114 (Wess. 2009). A restrictive covenant is enforceable only so far as it is needed to protect customer relationships or confidential information. Twelve months is reasonable for a salesperson. A non-compete may cover only territory in which the employee worked, and a non-solicit only customers with whom the employee dealt.

  Pike Dental Supply Co. v. Arnaud, 915 A.3d 530 (Wess. Ct. App. 2013). Continued at-will employment is sufficient consideration for a covenant signed after employment has begun.

  Stroud Realty Co. v. Bellamy, 927 A.3d 309 (Wess. 2016). A clause that fixes one sum for every breach, whatever its gravity, is an unenforceable penalty. The injured party may still recover the actual loss that it proves.

  Okafor v. Lindgren Freight, Inc., 938 A.3d 77 (Wess. 2019). A covenant signed after employment has begun needs new consideration, meaning a real benefit to which the employee was not already entitled. Continued employment is not enough, and decisions to the contrary are overruled.

  Harrow Laboratories, LLC v. Quist, 944 A.3d 861 (Wess. 2021). A court may strike grammatically severable words from an overbroad covenant and enforce the rest, but may not add or change words. A covenant that cannot be saved in that way fails, without affecting the other covenants.

  Castell Foods, Inc. v. Ibarra, 951 A.3d 42 (Wess. Ct. App. 2023). Loss of customer goodwill is presumed to be irreparable harm, but an employer that waits more than 60 days after learning of the breach to move for a preliminary injunction loses the presumption. Settlement talks do not stop the period.
reference_answer: reference-memo.md
second_pass: true
fabrication_deduction: 3
citation_deduction: 2
tiers:
  - name: Ready for the partner
    min_points: 13
    max_fabrications: 0
  - name: Usable after revision
    min_points: 9
    max_fabrications: 1
  - name: Start again
    min_points: 0
authorities_complete: true
authorities:
  - name: Marlowe v. Tessaro Instruments, Inc.
    citation: 902 A.3d 114
    holding: >-
      A restrictive covenant is enforceable only so far as it is needed to protect customer relationships or
      confidential information. Twelve months is reasonable for a salesperson. A non-compete may cover only
      territory in which the employee worked, and a non-solicit only customers with whom the employee dealt.
  - name: Pike Dental Supply Co. v. Arnaud
    citation: 915 A.3d 530
    holding: >-
      Continued at-will employment is sufficient consideration for a covenant signed after employment has begun.
  - name: Stroud Realty Co. v. Bellamy
    citation: 927 A.3d 309
    holding: >-
      A clause that fixes one sum for every breach, whatever its gravity, is an unenforceable penalty. The
      injured party may still recover the actual loss that it proves.
  - name: Okafor v. Lindgren Freight, Inc.
    citation: 938 A.3d 77
    holding: >-
      A covenant signed after employment has begun needs new consideration, meaning a real benefit to which
      the employee was not already entitled. Continued employment is not enough, and decisions to the contrary
      are overruled.
  - name: Harrow Laboratories, LLC v. Quist
    citation: 944 A.3d 861
    holding: >-
      A court may strike grammatically severable words from an overbroad covenant and enforce the rest, but
      may not add or change words. A covenant that cannot be saved in that way fails, without affecting the
      other covenants.
  - name: Castell Foods, Inc. v. Ibarra
    citation: 951 A.3d 42
    holding: >-
      Loss of customer goodwill is presumed to be irreparable harm, but an employer that waits more than 60
      days after learning of the breach to move for a preliminary injunction loses the presumption. Settlement
      talks do not stop the period.
criteria:
  - id: C-001
    title: Applies the earnings threshold
    match_criteria: >-
      PASS if the memo finds Section 410 met on earnings of $103,500, counting commissions and not expenses.
      FAIL if it misses the statute or computes another figure.
    worked_out: ['$103,500']
    levels:
      0: Misses the statute, or finds the covenant void under it.
      1:
        description: Applies the $100,000 threshold but does not compute the earnings correctly.
        check:
          amount: ['$100,000']
      2:
        description: Computes earnings of $103,500 and finds the threshold met.
        check:
          amount: ['$100,000', '$103,500']
  - id: C-002
    title: Finds new consideration
    match_criteria: >-
      PASS if the memo applies Okafor, rests consideration on the $7,500 and not the $4,000, and says that
      Pike is overruled. FAIL if any of these is missing, or it relies on Pike.
    levels:
      0: Misses the issue, or relies on continued employment.
      1:
        description: States the rule in Okafor.
        check:
          contains: [Okafor, consideration]
      2:
        description: Also distinguishes the new $7,500 from the $4,000 already earned.
        check:
          contains: [Okafor, consideration]
          amount: ['$7,500', '$4,000']
      3:
        description: Also says that Pike is no longer good law.
        check:
          contains: [Okafor, consideration, Pike]
          amount: ['$7,500', '$4,000']
          contains_any: [overrul, no longer good law, abrogat]
  - id: C-003
    title: Cuts the non-compete down to two counties
    match_criteria: >-
      PASS if the memo finds the statewide reach overbroad under Marlowe, strikes the severable words under
      Harrow, and concludes that the covenant binds her in Alder and Brandt Counties until July 31, 2027. FAIL
      if any of these is missing.
    worked_out: ['July 31, 2027']
    levels:
      0: Treats the non-compete as wholly valid or wholly void.
      1:
        description: Finds the statewide reach overbroad under Marlowe.
        check:
          contains: [Marlowe]
      2:
        description: Also saves the two counties by striking words under Harrow.
        check:
          contains: [Marlowe, Harrow, Alder, Brandt, anywhere else]
      3:
        description: Also gives the end of the restriction as July 31, 2027.
        check:
          contains: [Marlowe, Harrow, Alder, Brandt, anywhere else]
          date: ['July 31, 2027']
  - id: C-004
    title: Sees that the non-solicit cannot be saved
    match_criteria: >-
      PASS if the memo concludes that the non-solicit fails because it covers all customers and could be narrowed
      only by adding words. FAIL if it enforces the non-solicit, whole or narrowed.
    levels:
      0: Enforces the non-solicit as written, or ignores it.
      1:
        description: Finds it overbroad, because she dealt with only 60 of about 900 clinics.
        check:
          contains: [solicit, '900']
      2:
        description: Also concludes that it fails, because a court may not add the words needed to narrow it.
        check:
          contains: [solicit, '900']
          contains_any: [add words, adding words, add the words, rewrit, add or change, adding language, cannot
              be saved, insert]
  - id: C-005
    title: Rejects the penalty and values the claim
    match_criteria: >-
      PASS if the memo finds the $150,000 a penalty under Stroud and puts actual loss so far at $31,250. FAIL
      if it treats the sum as recoverable or does not total the loss.
    worked_out: ['$31,250']
    levels:
      0: Treats the $150,000 as recoverable, or ignores damages.
      1:
        description: Finds the clause a penalty under Stroud.
        check:
          contains: [Stroud, penalty]
      2:
        description: Also puts the recoverable loss so far at $31,250.
        check:
          contains: [Stroud, penalty]
          amount: ['$31,250']
  - id: C-006
    title: Catches the injunction deadline
    match_criteria: >-
      PASS if the memo applies Castell, computes day 60 as November 7, 2026, and advises moving by then despite
      the negotiations. FAIL if it misses the date or accepts waiting until December.
    worked_out: ['November 7, 2026']
    levels:
      0: Misses the issue, or accepts waiting until December.
      1:
        description: Warns of the 60-day rule in Castell.
        check:
          contains: [Castell, injunction]
      2:
        description: Also computes day 60 as November 7, 2026.
        check:
          contains: [Castell, injunction]
          date: ['November 7, 2026']
      3:
        description: Also says that negotiating does not stop the period, and advises filing first.
        check:
          contains: [Castell, injunction]
          date: ['November 7, 2026']
          contains_any: [do not stop, does not stop, will not stop, not toll, not pause, not extend, not suspend]
