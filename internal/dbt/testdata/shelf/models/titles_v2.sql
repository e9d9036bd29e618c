select title, covers from {{ ref('stocked') }} join {{ ref('stg_books') }} using (id)
