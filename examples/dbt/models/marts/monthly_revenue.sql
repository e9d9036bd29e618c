select
    cast({{ dbt.date_trunc('month', 'ordered_on') }} as date) as month,
    count(*) as order_count,
    sum(amount) as revenue
from {{ ref('orders') }}
where status <> 'cancelled'
group by 1
