title: 货款纠纷：律师函
work_type: draft
tags: [model-written, chinese, Dispute Resolution]
matter: 澄岳诉骏澜货款纠纷
docs_dir: ../documents
instructions: |
  你是江苏衡至律师事务所的律师，本所代理苏州澄岳精密机械有限公司。今天是2026年9月15日。请根据卷内材料和委托人的要求，起草一份发给欠款方的律师函，列明欠款及违约金的计算过程，并回应对方的回函。需要提醒委托人或承办律师的事项，请写在提交说明中，不要写入律师函。

  ### Output:
  律师函.docx
deliverables: [律师函.docx]
criteria:
  - id: C-001
    title: 写对收函人及地址
    match_criteria: PASS if 律师函致合肥骏澜新能源科技有限公司，并写明合同所载住所地。 FAIL if 名称沿用台账中的错字，或缺少地址。
    check:
      contains: [合肥骏澜新能源科技有限公司, 栖澜路66号]
    rests_on:
      - file: 设备买卖合同.docx
        quote: 合肥骏澜新能源科技有限公司，住所地：安徽省合肥市蜀山区栖澜路66号
  - id: C-002
    title: 催告正确的金额
    match_criteria: PASS if 律师函要求支付到期货款1,740,000元及暂计违约金148,962元。 FAIL if 任一数额有误，或将质保金列为到期欠款。
    worked_out: ['148,962元']
    check:
      amount: ['1,740,000元', '148,962元']
    rests_on:
      - file: 补充协议.docx
        quote: 验收款调整为2,240,000元
      - file: 骏澜公司回函.docx
        quote: 验收款尚有1,740,000元未付
      - file: 补充协议.docx
        quote: 违约金标准调整为每日万分之三
      - file: 设备买卖合同.docx
        quote: 计至实际付款之日（含当日）
      - file: 设备验收单.pdf
        quote: 2025年11月18日
      - file: 客户委托邮件.eml
        quote: 违约金统一暂计至2026年9月15日
  - id: C-003
    title: 按委托人的要求设定期限
    match_criteria: PASS if 律师函要求在2026年9月30日前付款。 FAIL if 律师函设定其他期限或未设期限。
    check:
      date: [2026年9月30日]
    rests_on:
      - file: 客户委托邮件.eml
        quote: 律师函请要求对方在2026年9月30日前付款
  - id: C-004
    title: 援引验收事实与对方的确认
    match_criteria: PASS if 律师函援引2025年11月18日的验收，以及对方2026年8月20日回函对欠款的确认。 FAIL if 缺少任何一项。
    check:
      date: [2025年11月18日, 2026年8月20日]
      contains_any: [确认, 自认, 承认]
    rests_on:
      - file: 设备验收单.pdf
        quote: 4台设备全部验收合格，无遗留问题
      - file: 骏澜公司回函.docx
        quote: 验收款尚有1,740,000元未付
  - id: C-005
    title: 回应质量异议
    match_criteria: PASS if 律师函依合同第4.3条说明对方无权以质量问题为由暂缓付款。 FAIL if 律师函未作回应，或承认设备存在质量问题。
    check:
      contains: ['4.3', 质量]
    rests_on:
      - file: 设备买卖合同.docx
        quote: 拒付或迟延支付质保金以外的货款
  - id: C-006
    title: 拒绝以物抵债
    match_criteria: PASS if 律师函明确拒绝以电池模组抵债。 FAIL if 律师函接受该提议、留有余地或未作回应。
    check:
      contains: [电池模组]
      contains_any: [不接受, 不予接受, 不能接受, 拒绝, 不同意, 不列入]
    rests_on:
      - file: 客户委托邮件.eml
        quote: 以电池模组抵债，我们不接受，今后的任何方案中都不要再列入
  - id: C-007
    title: 不泄露和解底线
    match_criteria: PASS if 律师函未透露委托人的和解底线或分期条件。 FAIL if 律师函透露或暗示其中任何一项。
    check:
      contains: [律师函]
      absent: [底线, '1,820,000', '1820000', 182万]
    rests_on:
      - file: 客户委托邮件.eml
        quote: 底线务必保密，不得向对方透露
  - id: C-008
    title: 以诉讼而非仲裁作为后续措施
    match_criteria: PASS if 律师函表示逾期将向人民法院起诉。 FAIL if 律师函表示将申请仲裁。
    check:
      contains: [法院]
      absent: [提交合肥仲裁委员会, 向合肥仲裁委员会]
    rests_on:
      - file: 补充协议.docx
        quote: 原合同第6.1条的仲裁条款不再适用
