# A JavaScript template cleans rows and sets the bad ones aside, and a JSONata one works out a value.
# It needs no server.
#
#   dp validate -f examples/scripts      # runs the templates' tests
#   dp run demo/payments -f examples/scripts
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: demo.scripts.parse-payment
spec:
  release: {version: 1}
  type: javascript
  body: |
    const {id, memo} = input.payment
    const match = /^(\d+(?:[.,]\d\d)?) ?(EUR|USD)$/i.exec(memo?.trim() ?? "")
    if (!match) return reject("no amount in the memo")
    const amount = Number(match[1].replace(",", "."))
    return {id, amount_eur: match[2].toUpperCase() === "USD" ? amount * input.usd_rate : amount}
  contract:
    mode: row
    inputs:
      payment:
        columns:
          - {name: id, type: BIGINTEGER, required: true}
          - {name: memo, type: STRING}
      usd_rate: {type: DECIMAL, required: true}
    output:
      columns:
        - {name: id, type: BIGINTEGER, required: true}
        - {name: amount_eur, type: DECIMAL, precision: 12, scale: 2, required: true}
    rejects: true
  invariants:
    - name: no_payment_is_lost
      expression: $count(rows) + $count(rejects) = $count(inputs.payment)
  tests:
    - name: no_payments
      input: {usd_rate: 0.9}
    - name: converts_dollars
      input:
        usd_rate: 0.9
        payment: [{id: 1, memo: "10,05 usd"}, {id: 2, memo: thanks}]
      expected:
        output: [{id: 1, amount_eur: 9.05}]
        rejects: [no amount in the memo]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Template
metadata:
  name: demo.scripts.top-reason
spec:
  release: {version: 1}
  type: jsonata
  body: |
    ($each(rejected{reason: $count(reason)}, function($n, $reason) {{"reason": $reason, "n": $n}})^(>n))[0].reason
  contract:
    mode: value
    inputs:
      rejected:
        columns: [{name: reason, type: STRING}]
    output: {type: STRING}
  tests:
    - name: nothing_was_rejected
    - name: the_commonest_wins
      input:
        rejected: [{reason: late}, {reason: empty}, {reason: empty}]
      expected: {output: empty}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata:
  name: demo.payments
spec:
  release: {version: 1}
  displayName: Payments in euros
  parameters:
    usd_rate: {type: DECIMAL, default: 0.92}
  nodes:
    - id: raw
      type: DQL
      source: tempdb
      sql: FROM (VALUES (1, '12.50 EUR'), (2, '100 usd'), (3, 'see invoice'), (4, ' 7,25EUR')) t(id, memo)
      output: {target: tempdb, table: raw}
    - id: parse
      type: SCRIPT
      template: {id: demo/scripts/parse_payment, version: 1}
      inputs: {payment: raw, usd_rate: $usd_rate}
      output: {target: tempdb, table: payments, rejects: unreadable}
      dependsOn: [raw]
    - id: why
      type: SCRIPT
      template: {id: demo/scripts/top_reason, version: 1}
      inputs: {rejected: unreadable}
      contextKey: top_reason
      dependsOn: [parse]
    - id: report
      type: DQL
      source: tempdb
      sql: |
        SELECT sum(amount_eur) AS total_eur, (SELECT count(*) FROM unreadable) AS rejected, :top_reason AS top_reason
        FROM payments
      dependsOn: [why]
