CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
INSERT INTO rocpd_string VALUES (1, ''), (2, 'hipLaunchKernel'), (3, 'hipExtModuleLaunchKernel'), (4, 'hipMemcpy'),
  (5, 'UserMarker'), (6, 'step'), (7, 'KernelExecution'), (8, 'Task'), (9, 'CopyHostToDevice'), (10, 'Marker'),
  (11, 'gemm(float*, int)'), (12, 'in_graph'), (13, 'OpTable::writeRows');
CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, "end", apiName_id, args_id);
INSERT INTO rocpd_api VALUES (1, 25, 25, 1500, 1550, 2, 1), (2, 25, 25, 1700, 1750, 3, 1), (3, 25, 25, 900, 1250, 4, 1),
  (4, 25, 25, 1400, 1600, 5, 6), (5, 25, 26, 5000, 9000, 13, 1);
CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, sequenceId, start, "end", description_id, opType_id);
INSERT INTO rocpd_op VALUES (1, 2, 0, 0, 2000, 2500, 11, 7), (2, 2, 0, 0, 3000, 3400, 11, 7), (3, 2, 0, 0, 1000, 1200, 1, 9),
  (4, 2, 0, 0, 4000, 4100, 12, 8), (5, 2, 0, 0, 4100, 9000, 1, 10);
CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id, op_id);
INSERT INTO rocpd_api_ops VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);
CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ,
  groupSegmentSize, privateSegmentSize);
INSERT INTO rocpd_kernelapi VALUES (1, 4, 2, 1, 64, 2, 1, 1536, 0), (2, 256, 4, 1, 64, 2, 1, 1536, 0);
CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, size, kind);
INSERT INTO rocpd_copyapi VALUES (3, 4096, 1);
