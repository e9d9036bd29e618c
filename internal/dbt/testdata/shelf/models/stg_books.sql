{{ config(materialized='ephemeral') }}
select id, title, copies from {{ source('library', 'books') }}
