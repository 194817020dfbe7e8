/* One piece of the data in memory, with what it needs of the other inputs. */
#ifndef TOOLS_RUN_PIECE_H
#define TOOLS_RUN_PIECE_H

#include "common/mapping.h"
#include "run/operands.h"

/* As a kernel or an accumulator takes them. All zeros: none yet. */
typedef struct {
    rj_tensor tensors[MAX_INPUTS];
    const void *data[MAX_INPUTS];
    mapping memory[MAX_INPUTS];
    box held[MAX_INPUTS]; /* of each input's file */
    mapping joined;       /* the data of several files */
} loaded_piece;

/* `piece` is a box of the view within `file`, whose share of the view is `share`. */
bool load_data(loaded_piece *loaded, const view *seen, const source_file *file, const grid *share,
               const box *piece, problem *why);
/* For a box that spans all files. It lies in memory with its axes in `order`. */
bool load_joined(loaded_piece *loaded, const view *seen, const source *input, const rj_list *order,
                 const box *piece, rj_context *context, problem *why);
/* `piece` is a box of the whole view. What the last piece needed too is not read again. */
bool load_operands(loaded_piece *loaded, const view *seen, const operand_list *operands,
                   const box *piece, problem *why);
void unload_piece(loaded_piece *loaded);

#endif
