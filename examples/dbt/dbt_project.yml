name: bookshop
version: "1.0.0"
profile: bookshop

vars:
  payment_methods: [card, voucher]

models:
  bookshop:
    staging:
      +materialized: view
    marts:
      +materialized: table
