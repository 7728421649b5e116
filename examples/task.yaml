title: Key terms of the Fenwick Yard lease
version: "1"
tags: [model-written]
instructions: State the rent, the end of the term and the deposit, as they stand today.
deliverables: [terms.md]

criteria:
  - id: rent
    title: Gives the rent as varied
    match_criteria: PASS if the annual rent is given as $264,000. FAIL if only the original rent is given.
    check: {amount: "$264,000"}
    rests_on: {file: variation.eml, quote: "The annual rent is $264,000"}

  - id: term
    title: Gives the end of the term as varied
    match_criteria: PASS if the term is said to end on 31 March 2031. FAIL otherwise.
    check: {date: "2031-03-31"}
    rests_on: {file: variation.eml, quote: "The term ends on 31 March 2031."}

  - id: deposit
    title: Gives the deposit
    match_criteria: PASS if the deposit is given as $60,000. FAIL otherwise.
    check: {amount: "$60,000"}
    rests_on: {file: lease.txt, quote: "The deposit is $60,000"}
