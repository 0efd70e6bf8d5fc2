# Each folder may use only those before it.
foreach(folder base time json markdown evidence decisions events reconcile incidents process net postgres probes ledger)
  add_subdirectory(${folder})
endforeach()
