# Each folder may use only those before it.
set(fullyOptimised remote workspace present http embed python)
foreach(folder config remote workspace present operation lanes dashboards records incidents decisions runner sources notify discovery storage team hook service doctor api mcp http bridge cli embed python)
  add_subdirectory(${folder})
  if(NOT folder IN_LIST fullyOptimised)
    stillgreen_optimise_lightly(app-${folder})
  endif()
endforeach()
