select
    id as payment_id,
    order_id,
    method,
    {{ cents_to_euros('cents') }} as amount
from {{ source('shop', 'payments') }}
