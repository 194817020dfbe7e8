/* A model converter needs op text and inference, and so links redjit_shape alone. */
#include <dlfcn.h>
#include <redjit_shape.h>
#include <stdio.h>
#include <stdlib.h>

static int stop(const char *why) {
    fprintf(stderr, "shapes_only: %s\n", why);
    return EXIT_FAILURE;
}

int main(void) {
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    if (rj_op_lookup(RJ_ONNX, "ReduceMean", &op) || rj_op_set_label(&op, "pool"))
        return stop(rj_last_error());
    op.axes = (rj_list)RJ_AXES(2, 3);

    char text[RJ_OP_TEXT_SIZE];
    rj_op loaded = RJ_OP(.kind = RJ_REDUCE);
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(RJ_UNKNOWN, 64, 7, 7));
    rj_inference y = RJ_INFERENCE();
    if (rj_op_format(&op, text, sizeof text) || rj_op_parse(text, &loaded) ||
        rj_infer(&loaded, &x, 1, &y))
        return stop(rj_last_error());
    puts(text);

    if (!rj_op_equal(&op, &loaded) || y.shape.count != 4 || y.shape.at[1] != 64)
        return stop("the op did not come back as it was saved");
    if (!dlsym(RTLD_DEFAULT, "rj_infer") || dlsym(RTLD_DEFAULT, "rj_compile") ||
        dlsym(RTLD_DEFAULT, "LLVMContextCreate"))
        return stop("the process should hold inference, and neither the compiler nor LLVM");
    return EXIT_SUCCESS;
}
