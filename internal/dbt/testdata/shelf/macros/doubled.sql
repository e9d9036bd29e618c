{% macro doubled(column) %}{{ modules.re.sub('x', column, 'x * 2') }}{% endmacro %}
