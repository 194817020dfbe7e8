/* What every tool does around its own work: help, version, messages and the exit status. */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include "common/arguments.h"

typedef struct {
    const char *name;
    const char *usage;
    const char *examples;
    bool (*work)(const command_line *line, void *settings, problem *why);
} tool;

/* `settings` holds the targets of the line's flags. Returns the exit status. */
int run_tool(const tool *self, command_line *line, void *settings, int argc, char *const *argv);

#endif
