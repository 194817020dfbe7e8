/* A mask, weights and a bias in .npy files. They broadcast to the whole array, however many files
 * hold it, and are read piece by piece beside it. */
#ifndef TOOLS_RUN_OPERANDS_H
#define TOOLS_RUN_OPERANDS_H

#include "run/source.h"
#include "run/view.h"

/* What was typed. All zeros: nothing. */
typedef struct {
    const char *mask;
    const char *weights;
    rj_dtype weights_dtype;
    const char *bias;
    rj_dtype bias_dtype;
} operand_flags;

typedef struct {
    source_file file;
    rj_tensor_role role;
} operand;

/* In the order of the request's inputs. */
typedef struct {
    operand at[MAX_INPUTS - 1];
    int count;
} operand_list;

/* Reads the headers, and checks the types. */
bool operands_open(operand_list *operands, const operand_flags *typed, problem *why);
/* Adds them to `inputs`, which describes the data. Refuses one that does not broadcast to those. */
bool operands_describe(const operand_list *operands, input_flags *inputs, problem *why);

/* The operand's file, with all the view's axes. */
grid operand_grid(const operand *of, const view *seen);
/* What a box of the view needs of that grid. */
box operand_box(const grid *stored, const box *piece);

#endif
