{#- The macros of dbt_utils that models use most. Where a table's columns are not known, they use * instead. -#}

{% macro generate_surrogate_key(field_list) -%}
  {%- set missing = '' if var('surrogate_key_treat_nulls_as_empty_strings', false) else '_dbt_utils_surrogate_key_null_' -%}
  md5({% for field in field_list -%}
    coalesce(cast({{ field }} as {{ dbt.type_string() }}), '{{ missing }}'){{ " || '-' || " if not loop.last }}
  {%- endfor %})
{%- endmacro %}

{% macro safe_divide(numerator, denominator) %}({{ numerator }}) / nullif(({{ denominator }}), 0){% endmacro %}
{% macro safe_add(field_list) -%}
  {% for field in field_list %}coalesce({{ field }}, 0){{ ' + ' if not loop.last }}{% endfor %}
{%- endmacro %}
{% macro safe_subtract(field_list) -%}
  {% for field in field_list %}coalesce({{ field }}, 0){{ ' - ' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro group_by(n) %}group by {{ range(1, n + 1) | join(', ') }}{% endmacro %}
{% macro date_spine(datepart, start_date, end_date) %}{{ dbt.date_spine(datepart, start_date, end_date) }}{% endmacro %}
{% macro generate_series(upper_bound) %}{{ dbt.generate_series(upper_bound) }}{% endmacro %}
{% macro log_info(message) %}{% endmacro %}

{% macro slugify(string) -%}
  {%- set slug -%}
    {%- for letter in string | lower | replace(' ', '_') | replace('-', '_') -%}
      {{ letter if letter is unknown or letter in 'abcdefghijklmnopqrstuvwxyz0123456789_' }}
    {%- endfor -%}
  {%- endset -%}
  {{ '_' if slug[:1].isdigit() }}{{ slug }}
{%- endmacro %}

{% macro deduplicate(relation, partition_by, order_by) -%}
  select * from {{ relation }} qualify row_number() over (partition by {{ partition_by }} order by {{ order_by }}) = 1
{%- endmacro %}

{% macro get_filtered_columns_in_relation(from, except=[]) %}
  {% set names = adapter.get_columns_in_relation(from) | map(attribute='name') %}
  {% if names is unknown %}{{ return(names) }}{% endif %}
  {% set kept = [] %}
  {% for name in names if name | lower not in except | map('lower') %}{% do kept.append(name) %}{% endfor %}
  {{ return(kept) }}
{% endmacro %}

{% macro star(from, relation_alias=false, except=[], prefix='', suffix='', quote_identifiers=true) -%}
  {%- set names, of = dbt_utils.get_filtered_columns_in_relation(from, except), relation_alias ~ '.' if relation_alias else '' -%}
  {%- if names is unknown and not (prefix or suffix) -%}
    {{ of }}*{% if except %} exclude ({{ except | join(', ') }}){% endif %}
  {%- else -%}
    {%- for name in names -%}
      {{ of }}{{ adapter.quote(name) if quote_identifiers else name }}
      {%- if prefix or suffix %} as {{ adapter.quote(prefix ~ name ~ suffix) }}{% endif %}{{ ', ' if not loop.last }}
    {%- endfor -%}
  {%- endif -%}
{%- endmacro %}

{% macro union_relations(relations, column_override=none, include=[], exclude=[], source_column_name='_dbt_source_relation', where=none) -%}
  {%- for relation in relations %}
    select {% if source_column_name %}'{{ relation.identifier }}' as {{ source_column_name }}, {% endif -%}
    {%- set names = dbt_utils.get_filtered_columns_in_relation(relation, exclude) -%}
    {%- if names is unknown -%}
      {{ include | join(', ') or dbt_utils.star(relation, except=exclude) }}
    {%- else -%}
      {%- for name in names if not include or name | lower in include | map('lower') -%}
        {%- if name in (column_override or {}) %}cast({{ adapter.quote(name) }} as {{ column_override[name] }}) as {% endif -%}
        {{ adapter.quote(name) }}{{ ', ' if not loop.last }}
      {%- endfor -%}
    {%- endif %}
    from {{ relation }}{% if where %} where {{ where }}{% endif %}
    {{ 'union all by name' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{% macro pivot(column, values, alias=true, agg='sum', cmp='=', prefix='', suffix='', then_value=1, else_value=0, quote_identifiers=true, distinct=false) -%}
  {%- for value in values %}
    {{ agg }}({{ 'distinct ' if distinct }}case when {{ column }} {{ cmp }} '{{ dbt.escape_single_quotes(value) }}' then {{ then_value }} else {{ else_value }} end)
    {%- if alias %} as {{ adapter.quote(prefix ~ value ~ suffix) if quote_identifiers else dbt_utils.slugify((prefix ~ value ~ suffix) | string) }}{% endif %}
    {{- ',' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro unpivot(relation=none, cast_to='varchar', exclude=none, remove=none, field_name='field_name', value_name='value', quote_identifiers=false) -%}
  {%- for name in dbt_utils.get_filtered_columns_in_relation(relation, (exclude or []) + (remove or [])) %}
    select {% for kept in exclude or [] %}{{ adapter.quote(kept) if quote_identifiers else kept }}, {% endfor -%}
      '{{ name }}' as {{ field_name }}, cast({{ adapter.quote(name) }} as {{ cast_to }}) as {{ value_name }}
    from {{ relation }}
    {{ 'union all' if not loop.last }}
  {%- endfor %}
{%- endmacro %}
