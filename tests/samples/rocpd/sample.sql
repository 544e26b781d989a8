CREATE TABLE rocpd_string_a1 (id INTEGER PRIMARY KEY, guid, string);
INSERT INTO rocpd_string_a1 (id, string) VALUES (1, 'KERNEL_DISPATCH'), (2, 'HIP_RUNTIME_API_EXT'), (3, 'hipLaunchKernel'),
  (4, 'MARKER_CORE_RANGE_API'), (5, 'roctxThreadRangeA'), (6, 'MEMORY_COPY_DEVICE_TO_HOST');
CREATE TABLE rocpd_info_process_a1 (id INTEGER PRIMARY KEY, command, environment);
INSERT INTO rocpd_info_process_a1 VALUES (25, './app', '{"SECRET_TOKEN": "hunter2"}');
CREATE TABLE rocpd_info_agent_a1 (id INTEGER PRIMARY KEY, type, logical_index, name, product_name, extdata);
INSERT INTO rocpd_info_agent_a1 VALUES (0, 'CPU', 0, 'EPYC', 'EPYC', '{}'),
  (2, 'GPU', 2, 'gfx942', 'AMD Instinct MI300X', '{"cu_count": 304, "num_xcc": 8}');
CREATE TABLE rocpd_info_kernel_symbol_a1 (id INTEGER PRIMARY KEY, kernel_name, display_name, sgpr_count,
  arch_vgpr_count, accum_vgpr_count);
INSERT INTO rocpd_info_kernel_symbol_a1 VALUES (7, '_Z4gemmPfi.kd', 'gemm(float*, int)', 32, 40, 8),
  (8, '_Z6unusedv.kd', 'unused()', 16, 4, 0);
CREATE TABLE rocpd_event_a1 (id INTEGER PRIMARY KEY, category_id, stack_id, correlation_id, extdata);
INSERT INTO rocpd_event_a1 VALUES (1, 2, 11, 0, '{}'), (2, 4, 10, 0, '{"message": "step"}'), (3, 1, 11, 0, '{}'),
  (4, 1, 12, 0, '{}'), (5, 6, 13, 0, '{}');
CREATE TABLE rocpd_region_a1 (id INTEGER PRIMARY KEY, guid, nid, pid, tid, start, "end", name_id, event_id, extdata);
INSERT INTO rocpd_region_a1 VALUES (1, '0199-a1', 1, 25, 25, 1500, 1550, 3, 1, '{}'),
  (2, '0199-a1', 1, 25, 25, 1400, 1600, 5, 2, '{}');
CREATE TABLE rocpd_kernel_dispatch_a1 (id INTEGER PRIMARY KEY, guid, nid, pid, tid, agent_id, kernel_id, dispatch_id,
  queue_id, stream_id, start, "end", private_segment_size, group_segment_size, workgroup_size_x, workgroup_size_y,
  workgroup_size_z, grid_size_x, grid_size_y, grid_size_z, region_name_id, event_id, extdata);
INSERT INTO rocpd_kernel_dispatch_a1 VALUES
  (1, '0199-a1', 1, 25, 25, 2, 7, 1, 1, 0, 2000, 2500, 16, 1536, 64, 2, 1, 250, 4, 1, NULL, 3, '{}'),
  (2, '0199-a1', 1, 25, 25, 2, 7, 2, 1, 0, 3000, 3400, 16, 1536, 64, 2, 1, 250, 4, 1, NULL, 4, '{}');
CREATE TABLE rocpd_memory_copy_a1 (id INTEGER PRIMARY KEY, pid, start, "end", name_id, dst_agent_id, src_agent_id, size, event_id);
INSERT INTO rocpd_memory_copy_a1 VALUES (1, 25, 4000, 4200, 6, 0, 2, 4096, 5);
CREATE TABLE rocpd_info_pmc_a1 (id INTEGER PRIMARY KEY, name);
CREATE TABLE rocpd_pmc_event_a1 (id INTEGER PRIMARY KEY, event_id, pmc_id, value);
CREATE VIEW rocpd_kernel_dispatch AS SELECT * FROM rocpd_kernel_dispatch_a1;
