# What both members of a ledger's PostgreSQL pair share. Add each member's name, addresses, data folder,
# passwords, pg_hba and etcd, here or as PATRONI_ variables.
scope: stillgreen
bootstrap:
  initdb: [{encoding: UTF8}, data-checksums]
  dcs:
    # A commit waits for the standby, and only a standby that has every commit is promoted.
    # synchronous_mode_strict stays off: with it, the survivor of a pair would take no pings.
    synchronous_mode: true
    # A dead primary is replaced once `ttl` seconds have passed.
    ttl: 20
    loop_wait: 2
    retry_timeout: 8
    # The former primary rejoins as the standby.
    postgresql: {use_pg_rewind: true}
