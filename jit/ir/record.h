/* The fields of a C struct, for generated code that shares it with the runtime or among its own
 * functions. Each is 8 bytes. */
#ifndef RJ_JIT_IR_RECORD_H
#define RJ_JIT_IR_RECORD_H

#include "jit/ir/ir.h"

#define IR_FIELD(b, record, type, field) ir_offset_by(b, record, (int64_t)offsetof(type, field))

#define IR_GET(b, record, type, field) \
    ir_named(ir_load(b, ir_int_type(b, 64), IR_FIELD(b, record, type, field)), #field)
#define IR_GET_POINTER(b, record, type, field) \
    ir_named(ir_load(b, ir_pointer_type(b), IR_FIELD(b, record, type, field)), #field)
#define IR_SET(b, record, type, field, value) ir_store(b, value, IR_FIELD(b, record, type, field))

/* The address of an element of an array of them. */
#define IR_ELEMENT(b, array, type, index) ir_offset(b, array, index, sizeof(type))

#endif
