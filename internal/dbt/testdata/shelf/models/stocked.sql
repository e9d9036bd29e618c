{{ config(materialized='table', alias='stock') }}
select id, {{ doubled('copies') }} as covers from {{ ref('stg_books') }} where copies >= {{ var('least') }}
