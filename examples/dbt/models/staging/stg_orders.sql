select
    id as order_id,
    customer as customer_id,
    ordered_on,
    status
from {{ source('shop', 'orders') }}
