"""Generated recordings for the tests of folders, ranks and snapshots."""

import json


def kineto(scale=1.0, rank=None, world=None, gpu="NVIDIA A100", kernels=True):
    """Four steps of 1 ms, each with a gemm in the range `decode` on device 0 and a norm on device 1."""
    events = []
    for step in range(4):
        start = 1000 * step
        events += [span("user_annotation", f"ProfilerStep#{step}", start, 999),
                   span("user_annotation", "decode", start + 5, 10)]
        for device, (name, duration) in enumerate([("gemm", 400 * scale), ("norm", 100)]):
            link = {"correlation": 2 * step + device + 1}
            events.append(span("cuda_runtime", "cudaLaunchKernel", start + 10 + 20 * device, 2, **link))
            if kernels:
                events.append(span("kernel", name, start + 50, duration, device, device=device, stream=7, **link))
    trace = {"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": gpu}, {"id": 1, "name": gpu}]}
    if rank is not None:
        trace["distributedInfo"] = {"rank": rank, "world_size": world}
    return json.dumps(trace | {"traceEvents": events})


def span(category, name, start, duration, pid=99, **args):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": 7, "ts": start, "dur": duration, "args": args}


def v3_kernels(start=10**12, name="gemm(int)", duration=500_000):
    rows = [f'"KERNEL_DISPATCH",2,1,5,"{name}",{n + 1},{start + n * 10**6},{start + n * 10**6 + duration},0,0,'
            "64,1,1,640,1,1" for n in range(3)]
    return "\n".join(['"Kind","Agent_Id","Queue_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp",'
                      '"End_Timestamp","Private_Segment_Size","Group_Segment_Size","Workgroup_Size_X",'
                      '"Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"', *rows, ""])


def v3_counters(counter, value, start=10**12, name="gemm(int)"):
    return ('"Correlation_Id","Dispatch_Id","Agent_Id","Queue_Id","Process_Id","Thread_Id","Grid_Size","Kernel_Id",'
            '"Kernel_Name","Workgroup_Size","LDS_Block_Size","Scratch_Size","VGPR_Count","SGPR_Count",'
            '"Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"\n'
            f'1,1,"Agent 2",1,77,77,640,5,"{name}",64,0,0,12,16,"{counter}",{value},{start},{start + 900_000}\n')


V3_STATS = ('"Name","Calls","TotalDurationNs","AverageNs","Percentage","MinNs","MaxNs","StdDev"\n'
            '"gemm(int)",3,1500000,500000.0,100.0,500000,500000,0.0\n')
V3_COPIES = ('"Kind","Direction","Source_Agent_Id","Destination_Agent_Id","Correlation_Id","Start_Timestamp",'
             '"End_Timestamp"\n"MEMORY_COPY","MEMORY_COPY_HOST_TO_DEVICE",0,2,9,999999000000,999999040000\n')
V3_AGENTS = ('"Node_Id","Logical_Node_Id","Agent_Type","Cu_Count","Name","Product_Name"\n'
             '0,0,"CPU",64,"EPYC","EPYC"\n2,2,"GPU",104,"gfx90a","AMD Instinct MI210"\n')


def v3_calls(*rows):
    """Each row is a domain, a function, a correlation id, a start and an end."""
    lines = [f'"{domain}","{name}",77,77,{link},{start},{end}' for domain, name, link, start, end in rows]
    return "\n".join(['"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp",'
                      '"End_Timestamp"', *lines, ""])


def write_all(kerngate, files):
    for name, content in files.items():
        kerngate.write(name, content)


def warnings(report):
    return {warning["code"]: warning["message"] for warning in report["warnings"]}


def judged(report):
    """All of a check's report that must not depend on the form in which the runs were given."""
    return report["verdict"], [{key: value for key, value in workload.items() if key not in ("name", "inputs")}
                               for workload in report["workloads"]]
