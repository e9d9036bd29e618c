-- Each title once.
with books as (select * from {{ ref('stg_books') }})
select distinct title from books
