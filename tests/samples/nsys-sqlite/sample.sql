CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'gemm(float*, int)'), (2, 'gemm'), (3, 'cudaLaunchKernel_v7000'), (4, 'step'),
  (5, 'SECRET_TOKEN=hunter2'), (6, 'scale(float*)');
-- 281475396141056 is process 25.
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, "end", deviceId, contextId, greenContextId, streamId,
  correlationId, globalPid, demangledName, shortName, mangledName, launchType, cacheConfig, registersPerThread,
  gridX, gridY, gridZ, blockX, blockY, blockZ, staticSharedMemory, dynamicSharedMemory, localMemoryPerThread,
  localMemoryTotal, gridId, sharedMemoryExecuted, graphNodeId);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (2000, 2500, 0, 1, 0, 7, 11, 281475396141056, 1, 2, 2, 1, 1, 40, 4, 2, 1, 64, 2, 1, 1024, 512, 16, 0, 1, 0, NULL),
  (3000, 3100, 0, 1, 0, 7, 12, 281475396141056, 6, 6, 6, 1, 1, 16, 1, 1, 1, 32, 1, 1, 0, 0, 0, 0, 2, 0, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, "end", deviceId, streamId, correlationId, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (4000, 4900, 0, 7, 13, 281475396141056, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, "end", deviceId, streamId, correlationId, globalPid, bytes, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1000, 1200, 0, 7, 10, 281475396141056, 4096, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, "end", deviceId, streamId, correlationId, globalPid, value, bytes);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (1300, 1310, 0, 7, 9, 281475396141056, 0, 64);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, "end", eventClass, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1500, 1550, 0, 281475396141081, 11, 3, 0),
  (1700, 1750, 0, 281475396141081, 12, 3, 0);
CREATE TABLE NVTX_EVENTS (start, "end", eventType, text, globalTid, textId);
INSERT INTO NVTX_EVENTS VALUES (1400, 1600, 59, NULL, 281475396141081, 4),
  (1650, 1800, 59, 'ProfilerStep#2', 281475396141081, NULL), (1900, NULL, 34, 'a mark', 281475396141081, NULL);
CREATE TABLE TARGET_INFO_GPU (id, name, memoryBandwidth, smCount, computeMajor, computeMinor);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA T400', 80000000000, 6, 7, 5), (1, 'NVIDIA A100', 1555000000000, 108, 8, 0);
CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 25), (0, 0, 24);
CREATE TABLE META_DATA_EXPORT (name, value);
INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_PRODUCT_VERSION', '2025.1');
