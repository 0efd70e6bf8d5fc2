{% materialization view, adapter="lite" %}
  {% do run_query("drop view if exists " ~ this) %}
  {% call statement("main") %} create view {{ this }} as {{ sql }} {% endcall %}
  {% do adapter.commit() %}
  {{ return({"relations": []}) }}
{% endmaterialization %}

{% macro lite__collect_freshness(source, loaded_at_field, filter) %}
  {% call statement("collect_freshness", fetch_result=True, auto_begin=False) %}
    select max({{ loaded_at_field }}) as "max_loaded_at [time]", datetime() as "snapshotted_at [time]" from {{ source }}
  {% endcall %}
  {{ return(load_result("collect_freshness")) }}
{% endmacro %}
