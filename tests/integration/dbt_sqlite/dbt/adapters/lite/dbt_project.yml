{name: dbt_lite}
