with history as (
    select
        customer_id,
        min(ordered_on) as first_ordered_on,
        count(*) as order_count,
        sum(amount) as lifetime_value
    from {{ ref('orders') }}
    group by customer_id
)

select
    customers.customer_id,
    customers.customer_name,
    countries.country_name,
    history.first_ordered_on,
    coalesce(history.order_count, 0) as order_count,
    history.lifetime_value
from {{ ref('stg_customers') }} as customers
left join {{ ref('countries') }} as countries on countries.country_code = customers.country_code
left join history on history.customer_id = customers.customer_id
