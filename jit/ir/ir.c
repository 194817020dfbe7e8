/* Wraps LLVM's builder, one instruction or two at a time. */
#include "jit/ir/ir.h"

#include <string.h>

/* Types */

static bool is_vector(ir_type type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static ir_type lane_of(ir_type type) {
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

static int bits_of(ir_type type) {
    switch (LLVMGetTypeKind(lane_of(type))) {
    case LLVMIntegerTypeKind:
        return (int)LLVMGetIntTypeWidth(lane_of(type));
    case LLVMHalfTypeKind:
        return 16;
    case LLVMFloatTypeKind:
        return 32;
    default:
        return 64;
    }
}

ir_type ir_int_type(ir_builder *b, int bits) {
    return LLVMIntTypeInContext(b->context, (unsigned)bits);
}

ir_type ir_float_type(ir_builder *b, int bits) {
    return bits == 32 ? LLVMFloatTypeInContext(b->context) : LLVMDoubleTypeInContext(b->context);
}

ir_type ir_pointer_type(ir_builder *b) {
    return LLVMPointerTypeInContext(b->context, 0);
}

ir_type ir_type_like(ir_value model, ir_type lane) {
    return is_vector(LLVMTypeOf(model)) ? LLVMVectorType(lane, (unsigned)ir_width(model)) : lane;
}

ir_type ir_lane_type(ir_value value) {
    return lane_of(LLVMTypeOf(value));
}

int ir_width(ir_value value) {
    return is_vector(LLVMTypeOf(value)) ? (int)LLVMGetVectorSize(LLVMTypeOf(value)) : 1;
}

int ir_bits(ir_value value) {
    return bits_of(LLVMTypeOf(value));
}

bool ir_is_float(ir_value value) {
    return LLVMGetTypeKind(ir_lane_type(value)) != LLVMIntegerTypeKind;
}

bool ir_is_vector(ir_value value) {
    return is_vector(LLVMTypeOf(value));
}

/* Constants */

static ir_value in_every_lane(ir_type type, ir_value lane) {
    if (!is_vector(type))
        return lane;
    ir_value lanes[RJ_MAX_VECTOR_BYTES];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        lanes[i] = lane;
    return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

ir_value ir_index(ir_builder *b, int64_t value) {
    return ir_constant_bits(ir_int_type(b, 64), value);
}

ir_value ir_constant(ir_type type, double value) {
    if (LLVMGetTypeKind(lane_of(type)) == LLVMIntegerTypeKind)
        return ir_constant_bits(type, (int64_t)value);
    return in_every_lane(type, LLVMConstReal(lane_of(type), value));
}

ir_value ir_constant_bits(ir_type type, int64_t value) {
    const uint64_t used = UINT64_MAX >> (64 - bits_of(type));
    return in_every_lane(type, LLVMConstInt(lane_of(type), (uint64_t)value & used, false));
}

ir_value ir_like(ir_value model, double value) {
    return ir_constant(LLVMTypeOf(model), value);
}

ir_value ir_bits_like(ir_value model, int64_t value) {
    return ir_constant_bits(LLVMTypeOf(model), value);
}

ir_value ir_table(ir_builder *b, const char *name, const void *values, int count) {
    ir_value table = LLVMGetNamedGlobal(b->module, name);
    if (table)
        return table;
    ir_value bytes = LLVMConstStringInContext2(b->context, values, 8 * (size_t)count, true);
    table = LLVMAddGlobal(b->module, LLVMTypeOf(bytes), name);
    LLVMSetInitializer(table, bytes);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    LLVMSetAlignment(table, 8);
    return table;
}

/* Arithmetic */

static ir_value either(ir_builder *b, LLVMOpcode of_floats, LLVMOpcode of_integers, ir_value x,
                       ir_value y) {
    return LLVMBuildBinOp(b->builder, ir_is_float(x) ? of_floats : of_integers, x, y, "");
}

ir_value ir_add(ir_builder *b, ir_value x, ir_value y) {
    return either(b, LLVMFAdd, LLVMAdd, x, y);
}

ir_value ir_sub(ir_builder *b, ir_value x, ir_value y) {
    return either(b, LLVMFSub, LLVMSub, x, y);
}

ir_value ir_mul(ir_builder *b, ir_value x, ir_value y) {
    return either(b, LLVMFMul, LLVMMul, x, y);
}

ir_value ir_div(ir_builder *b, ir_value x, ir_value y) {
    return either(b, LLVMFDiv, LLVMUDiv, x, y);
}

ir_value ir_rem(ir_builder *b, ir_value x, ir_value y) {
    return LLVMBuildURem(b->builder, x, y, "");
}

ir_value ir_ceil_div(ir_builder *b, ir_value x, ir_value y) {
    return ir_div(b, ir_add(b, x, ir_sub(b, y, ir_like(y, 1))), y);
}

ir_value ir_neg(ir_builder *b, ir_value x) {
    return ir_is_float(x) ? LLVMBuildFNeg(b->builder, x, "") : LLVMBuildNeg(b->builder, x, "");
}

ir_value ir_abs(ir_builder *b, ir_value x) {
    if (ir_is_float(x))
        return ir_intrinsic(b, "llvm.fabs", &x, 1);
    ir_value lowest_is_poison = ir_constant_bits(ir_int_type(b, 1), false);
    return ir_intrinsic(b, "llvm.abs", (ir_value[]){x, lowest_is_poison}, 2);
}

ir_value ir_sqrt(ir_builder *b, ir_value x) {
    return ir_intrinsic(b, "llvm.sqrt", &x, 1);
}

ir_value ir_mul_add(ir_builder *b, ir_value x, ir_value y, ir_value z) {
    if (ir_is_float(x) && b->tuning->has_fma)
        return ir_intrinsic(b, "llvm.fma", (ir_value[]){x, y, z}, 3);
    return ir_add(b, ir_mul(b, x, y), z);
}

/* On AArch64, LLVM turns a comparison and a select of the same values into fminnm or fmaxnm, which
 * give NaN for a signalling NaN. Freezing costs no instruction, and hides that they are the same.
 */
static ir_value pick_real(ir_builder *b, ir_value takes_x, ir_value x, ir_value y) {
    if (b->tuning->arch == RJ_ARCH_ARM) {
        x = LLVMIsConstant(x) ? x : LLVMBuildFreeze(b->builder, x, "");
        y = LLVMIsConstant(y) ? y : LLVMBuildFreeze(b->builder, y, "");
    }
    return ir_select(b, takes_x, x, y);
}

ir_value ir_min(ir_builder *b, ir_value x, ir_value y) {
    if (ir_is_float(x))
        return pick_real(b, ir_less(b, x, y), x, y);
    return ir_intrinsic(b, "llvm.smin", (ir_value[]){x, y}, 2);
}

ir_value ir_max(ir_builder *b, ir_value x, ir_value y) {
    if (ir_is_float(x))
        return pick_real(b, ir_greater(b, x, y), x, y);
    return ir_intrinsic(b, "llvm.smax", (ir_value[]){x, y}, 2);
}

ir_value ir_and(ir_builder *b, ir_value x, ir_value y) {
    return LLVMBuildAnd(b->builder, x, y, "");
}

ir_value ir_or(ir_builder *b, ir_value x, ir_value y) {
    return LLVMBuildOr(b->builder, x, y, "");
}

ir_value ir_xor(ir_builder *b, ir_value x, ir_value y) {
    return LLVMBuildXor(b->builder, x, y, "");
}

ir_value ir_not(ir_builder *b, ir_value x) {
    return LLVMBuildNot(b->builder, x, "");
}

ir_value ir_shift_left(ir_builder *b, ir_value x, int bits) {
    return LLVMBuildShl(b->builder, x, ir_bits_like(x, bits), "");
}

ir_value ir_shift_right(ir_builder *b, ir_value x, int bits, bool is_signed) {
    return LLVMBuildBinOp(b->builder, is_signed ? LLVMAShr : LLVMLShr, x, ir_bits_like(x, bits),
                          "");
}

ir_value ir_floor_log2(ir_builder *b, ir_value x) {
    ir_value zero_is_poison = ir_constant_bits(ir_int_type(b, 1), true);
    ir_value zeros =
        ir_intrinsic(b, "llvm.ctlz", (ir_value[]){ir_or(b, x, ir_like(x, 1)), zero_is_poison}, 2);
    return ir_sub(b, ir_like(x, ir_bits(x) - 1), zeros);
}

/* Comparisons */

static ir_value compare(ir_builder *b, LLVMRealPredicate of_floats, LLVMIntPredicate of_integers,
                        ir_value x, ir_value y) {
    return ir_is_float(x) ? LLVMBuildFCmp(b->builder, of_floats, x, y, "")
                          : LLVMBuildICmp(b->builder, of_integers, x, y, "");
}

ir_value ir_less(ir_builder *b, ir_value x, ir_value y) {
    return compare(b, LLVMRealOLT, LLVMIntSLT, x, y);
}

ir_value ir_greater(ir_builder *b, ir_value x, ir_value y) {
    return compare(b, LLVMRealOGT, LLVMIntSGT, x, y);
}

ir_value ir_equal(ir_builder *b, ir_value x, ir_value y) {
    return compare(b, LLVMRealOEQ, LLVMIntEQ, x, y);
}

ir_value ir_unequal(ir_builder *b, ir_value x, ir_value y) {
    return compare(b, LLVMRealUNE, LLVMIntNE, x, y);
}

ir_value ir_below(ir_builder *b, ir_value x, ir_value y) {
    return LLVMBuildICmp(b->builder, LLVMIntULT, x, y, "");
}

ir_value ir_is_nan(ir_builder *b, ir_value x) {
    return LLVMBuildFCmp(b->builder, LLVMRealUNO, x, x, "");
}

ir_value ir_select(ir_builder *b, ir_value condition, ir_value yes, ir_value no) {
    /* LLVM would negate a mask register that has several uses, and then blend and not zero. */
    if (LLVMIsAInstruction(condition) && LLVMGetInstructionOpcode(condition) == LLVMXor &&
        LLVMGetOperand(condition, 1) == LLVMConstAllOnes(LLVMTypeOf(condition)))
        return ir_select(b, LLVMGetOperand(condition, 0), no, yes);
    return LLVMBuildSelect(b->builder, condition, yes, no, "");
}

/* Casts */

ir_value ir_as_bits(ir_builder *b, ir_value x) {
    return LLVMBuildBitCast(b->builder, x, ir_type_like(x, ir_int_type(b, ir_bits(x))), "");
}

ir_value ir_as_float(ir_builder *b, ir_value x) {
    return LLVMBuildBitCast(b->builder, x, ir_type_like(x, ir_float_type(b, ir_bits(x))), "");
}

ir_value ir_resize(ir_builder *b, ir_value x, int bits, bool is_signed) {
    if (ir_is_float(x))
        return LLVMBuildFPCast(b->builder, x, ir_type_like(x, ir_float_type(b, bits)), "");
    return LLVMBuildIntCast2(b->builder, x, ir_type_like(x, ir_int_type(b, bits)), is_signed, "");
}

/* Memory */

ir_value ir_offset(ir_builder *b, ir_value pointer, ir_value count, int64_t bytes_each) {
    if (bytes_each == 0 || LLVMIsNull(count))
        return pointer;
    ir_value bytes = bytes_each == 1 ? count : ir_mul(b, count, ir_index(b, bytes_each));
    ir_value moved = LLVMBuildGEP2(b->builder, ir_int_type(b, 8), pointer, &bytes, 1, "");
    /* Loop strength reduction then sees one address, where it would spend tens of milliseconds on
     * all the constant offsets from it. */
    return LLVMIsConstant(count) ? moved : LLVMBuildFreeze(b->builder, moved, "");
}

ir_value ir_offset_by(ir_builder *b, ir_value pointer, int64_t bytes) {
    return ir_offset(b, pointer, ir_index(b, bytes), 1);
}

ir_value ir_stride(ir_builder *b, ir_value pointer, ir_value steps, ir_value stride, int bytes) {
    ir_value each = ir_mul(b, stride, ir_index(b, bytes));
    return LLVMIsConstant(each) ? ir_offset(b, pointer, steps, LLVMConstIntGetSExtValue(each))
                                : ir_offset(b, pointer, ir_mul(b, steps, each), 1);
}

ir_value ir_address_bits(ir_builder *b, ir_value pointer) {
    return LLVMBuildPtrToInt(b->builder, pointer, ir_int_type(b, 64), "address");
}

ir_value ir_load(ir_builder *b, ir_type type, ir_value pointer) {
    ir_value load = LLVMBuildLoad2(b->builder, type, pointer, "");
    LLVMSetAlignment(load, (unsigned)bits_of(type) / 8);
    return load;
}

ir_value ir_store(ir_builder *b, ir_value value, ir_value pointer) {
    ir_value store = LLVMBuildStore(b->builder, value, pointer);
    LLVMSetAlignment(store, (unsigned)ir_bits(value) / 8);
    return store;
}

void ir_bypass_cache(ir_builder *b, ir_value store, int alignment) {
    static const char kind[] = "nontemporal";
    ir_value one = ir_constant_bits(ir_int_type(b, 32), 1);
    LLVMMetadataRef node =
        LLVMMDNodeInContext2(b->context, (LLVMMetadataRef[]){LLVMValueAsMetadata(one)}, 1);
    LLVMSetMetadata(store, LLVMGetMDKindIDInContext(b->context, kind, sizeof kind - 1),
                    LLVMMetadataAsValue(b->context, node));
    LLVMSetAlignment(store, (unsigned)alignment);
}

/* LLVM's own fence may become a locked instruction, which is not the fence for such stores. */
void ir_fence_bypasses(ir_builder *b) {
    ir_intrinsic(b, "llvm.x86.sse.sfence", NULL, 0);
}

void ir_prefetch(ir_builder *b, ir_value pointer, int level) {
    ir_type i32 = ir_int_type(b, 32);
    ir_value read = ir_constant_bits(i32, 0);
    ir_value locality = ir_constant_bits(i32, 4 - level);
    ir_value data = ir_constant_bits(i32, 1);
    ir_intrinsic(b, "llvm.prefetch", (ir_value[]){pointer, read, locality, data}, 4);
}

ir_value ir_intrinsic(ir_builder *b, const char *name, ir_value *arguments, int count) {
    ir_type overload = count ? LLVMTypeOf(arguments[0]) : NULL;
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    ir_value callee =
        LLVMGetIntrinsicDeclaration(b->module, id, &overload, LLVMIntrinsicIsOverloaded(id));
    return LLVMBuildCall2(b->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          (unsigned)count, "");
}

/* The fence takes only floats, and AArch64 fails on a vector of one. */
ir_value ir_opaque(ir_builder *b, ir_value value) {
    const int words = ir_width(value) * ir_bits(value) / 32;
    if (words < 4)
        return value;
    ir_type type = LLVMTypeOf(value);
    ir_type floats =
        ir_is_float(value) ? type : LLVMVectorType(ir_float_type(b, 32), (unsigned)words);
    value = LLVMBuildBitCast(b->builder, value, floats, "");
    return LLVMBuildBitCast(b->builder, ir_intrinsic(b, "llvm.arithmetic.fence", &value, 1), type,
                            "");
}

ir_value ir_named(ir_value value, const char *name) {
    if (!LLVMIsConstant(value))
        LLVMSetValueName2(value, name, strlen(name));
    return value;
}
