install(DIRECTORY stillgreen DESTINATION lib/python3/dist-packages COMPONENT python PATTERN __pycache__ EXCLUDE)
