cmake_minimum_required(VERSION 3.25)
project(Refund LANGUAGES CXX)

find_package(Stillgreen REQUIRED)
add_executable(refund guarded_refund.cpp)
target_link_libraries(refund PRIVATE Stillgreen::stillgreen)
