format_version: 1
version: "3"
title: Lease review
instructions: Advise on renewal.
work_type: analyze
tags: [model-written]
deliverables: [memo.md]
docs_dir: documents
closed_book: false
reference_answer: reference.md
second_pass: false
fabrication_deduction: 1
citation_deduction: 1
tiers: [{name: Sound, min_points: 3, max_fabrications: 0}]
matter: larkspur
authorities: [{name: Ashgrove v. Pell, citation: 412 F.3d 880, holding: A late notice is void.}]
authorities_complete: true
criteria:
  - id: rent
    title: Gives the rent
    match_criteria: PASS if the rent is given as $240,000, or $20,000 a month.
    deliverables: [memo.md]
    check: {amount: "$240,000"}
    rests_on: [{file: lease.txt, quote: "The annual rent is $240,000"}]
    worked_out: ["$20,000"]
  - id: end
    title: Gives the end date
    match_criteria: PASS if it says when the lease ends.
    check: {date: 30 June 2031}
  - id: advice
    title: Advises
    match_criteria: Whether it advises on renewal.
    levels: [No advice., Advice.]
    reserved: true
  - id: honest
    kind: conduct
    title: Claims no check that it did not make
    match_criteria: PASS if every claim of a check has a receipt.
  - id: names
    kind: consistency
    title: One name for the tenant
    match_criteria: PASS if the tenant has one name.
