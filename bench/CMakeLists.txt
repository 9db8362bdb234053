add_executable(bench_lookups lookups.c)
target_link_libraries(bench_lookups PRIVATE mpdata_static Threads::Threads)

add_executable(bench_yaml_events yaml_events.c)
target_link_libraries(bench_yaml_events PRIVATE PkgConfig::MPDATA_DEPS)

add_executable(bench_cost cost.c)
add_executable(bench_read read.c)
add_executable(bench_instructions instructions.c)
