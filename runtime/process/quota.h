/* The CPU time that Linux's control groups allow this process, as a container's limit sets it. */
#ifndef RJ_RUNTIME_PROCESS_QUOTA_H
#define RJ_RUNTIME_PROCESS_QUOTA_H

#include <stdint.h>

enum { RJ_NO_QUOTA = INT32_MAX };

/* The smallest quota of the process's group and its ancestors, in cores and rounded up. It reads
 * the files of cgroup v2 and v1 on each call. One that cannot be read sets no quota. */
int32_t rj_cpu_quota(void);

#endif
