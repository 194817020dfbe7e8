/* Removes unfinished files when a signal, or an exit from inside a library, ends the process. */
#ifndef TOOLS_COMMON_INTERRUPT_H
#define TOOLS_COMMON_INTERRUPT_H

/* The thread that calls this makes all the other calls. An ignored signal stays ignored. */
void catch_interrupts(void);

/* Between these two, an interrupt waits, so that a file and the record of it change together. */
void hold_interrupts(void);
void allow_interrupts(void);

/* Call these with interrupts held. `path` is a file, or a folder of such files, and is kept. */
void remove_on_interrupt(const char *path);
/* Takes the pointer that was recorded, or NULL. */
void keep_on_interrupt(const char *path);

#endif
