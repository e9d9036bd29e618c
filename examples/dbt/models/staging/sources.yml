sources:
  - name: shop
    description: The web shop's own database.
    tables:
      - name: customers
        description: Everyone who has made an account.
      - name: orders
        description: One row for each order.
      - name: payments
        description: An order may be paid in parts.
