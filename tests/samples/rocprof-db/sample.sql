CREATE TABLE KERN ("Index", KernelName, "gpu-id", "queue-id", "queue-index", pid, tid, grd, wgr, lds, scr, arch_vgpr,
  accum_vgpr, sgpr, wave_size, sig, obj, DispatchNs, BeginNs, EndNs, CompleteNs, DurationNs);
INSERT INTO KERN VALUES (0, '"gemm(float*, int) [clone .kd]"', 2, 0, 0, 25, 25, 1024, 128, 1536, 16, 40, 8, 32, 64,
  '0x0', '0x7f00', 1520, 2000, 2500, 2600, 500);
CREATE TABLE HIP (BeginNs, EndNs, pid, tid, Name, args, "Index");
INSERT INTO HIP VALUES
  (1500, 1550, 25, 25, 'hipLaunchKernel',
   '( kernel(gemm(float*, int)) numBlocks({z(1) y(2) x(4}) dimBlocks({z(1) y(2) x(64}) sharedMemBytes(0))', 11),
  (1700, 1750, 25, 25, 'hipModuleLaunchKernel',
   '( f(0x1) gridDimX(3) gridDimY(1) gridDimZ(1) blockDimX(32) blockDimY(1) blockDimZ(1))', 12),
  (900, 1250, 25, 25, 'hipMemcpy', '( dst(0x1) src(0x2) sizeBytes(4096) kind(1))', 10);
CREATE TABLE OPS (BeginNs, EndNs, "dev-id", "queue-id", Name, pid, tid, "Index");
INSERT INTO OPS VALUES (2001, 2499, 2, 0, 'gemm(float*, int)', 25, 25, 11), (3000, 3100, 2, 0, 'scale', 25, 25, 12),
  (3100, 9000, 2, 0, '<barrier packet>', 25, 25, 13);
CREATE TABLE COPY (BeginNs, EndNs, "dev-id", "queue-id", Name, pid, tid, "Index");
INSERT INTO COPY VALUES (1000, 1200, 2, 0, 'CopyHostToDevice', 25, 25, 10);
CREATE TABLE rocTX (BeginNs, EndNs, pid, tid, Name, "Index");
INSERT INTO rocTX VALUES (1400, 1600, 25, 25, 'step', 0);
