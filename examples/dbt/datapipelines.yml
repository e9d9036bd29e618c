# What Datapipelines knows of this project, beside what dbt does.
dialect: duckdb

glossary:
  - name: revenue
    label: Revenue
    definition: What customers paid for orders that were not cancelled.
  - name: ordered_on
    label: Order date

rules:
  - id: revenue-recognition
    name: Cancelled orders earn nothing
    description: Revenue counts every order but those that were cancelled.
    owner: finance
    applies_to:
      - model: monthly_revenue
        columns: [revenue]
