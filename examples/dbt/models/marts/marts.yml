# The tables that the rest of the company reads.
models:
  - name: orders
    description: One row for each order, with what was paid for it.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: status
        description: '{{ doc("order_status") }}'
      - name: amount
        description: In euros.  # with VAT

  - name: customers
    description: One row for each customer, whether or not they have ordered.
    config:
      meta:
        owner: marketing

  - name: monthly_revenue
    description: Revenue by the month of the order.
    config:
      meta:
        owner: finance

exposures:
  - name: board_report
    label: Monthly board report
    type: dashboard
    owner:
      name: finance
    depends_on:
      - ref('monthly_revenue')
      - ref('customers')
