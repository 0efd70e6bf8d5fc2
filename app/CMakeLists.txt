# Each folder may use only those before it.
foreach(folder config workspace present operation lanes records incidents fleet decisions runner sources notify service discovery storage api mcp hook http bridge cli embed)
  add_subdirectory(${folder})
endforeach()
