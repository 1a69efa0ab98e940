/* Follows a pickle's stack (protocols 3 to 5) just far enough to see what its one list is given. */
#include "dataset/pickle.h"

#include <string.h>

typedef enum effect {
    REFUSE,
    IGNORE,
    PUSH_OTHER,
    PUSH_NONE,
    PUSH_NUMBER,
    PUSH_TEXT,  /* The operand is its length, */
    PUSH_BYTES, /* as here. */
    PUSH_GLOBAL,
    PUSH_MARK,
    COMBINE, /* Several values become one. */
    COMBINE_TO_MARK,
    CALL,
    APPEND,
    APPEND_TO_MARK,
    REMEMBER,
    RECALL,
    STOP
} effect;

/* By opcode: its effect, the bytes of its operand, and the values that it takes. */
static const struct {
    uint8_t effect, operand, takes;
} OPCODES[256] = {
    [0x80] = {IGNORE, 1, 0},     [0x95] = {IGNORE, 8, 0},     ['N'] = {PUSH_NONE, 0, 0},
    [0x88] = {PUSH_OTHER, 0, 0}, [0x89] = {PUSH_OTHER, 0, 0}, [')'] = {PUSH_OTHER, 0, 0},
    [']'] = {PUSH_OTHER, 0, 0},  ['K'] = {PUSH_NUMBER, 1, 0}, ['M'] = {PUSH_NUMBER, 2, 0},
    ['J'] = {PUSH_NUMBER, 4, 0}, [0x8C] = {PUSH_TEXT, 1, 0},  ['X'] = {PUSH_TEXT, 4, 0},
    ['C'] = {PUSH_BYTES, 1, 0},  ['c'] = {PUSH_GLOBAL, 0, 0}, ['('] = {PUSH_MARK, 0, 0},
    [0x85] = {COMBINE, 0, 1},    [0x86] = {COMBINE, 0, 2},    [0x87] = {COMBINE, 0, 3},
    [0x93] = {COMBINE, 0, 2},    ['b'] = {COMBINE, 0, 2},     ['t'] = {COMBINE_TO_MARK, 0, 0},
    ['R'] = {CALL, 0, 2},        ['a'] = {APPEND, 0, 1},      ['e'] = {APPEND_TO_MARK, 0, 0},
    [0x94] = {REMEMBER, 0, 0},   ['q'] = {REMEMBER, 1, 0},    ['r'] = {REMEMBER, 4, 0},
    ['h'] = {RECALL, 1, 0},      ['j'] = {RECALL, 4, 0},      ['.'] = {STOP, 0, 0}};

/* A NumPy integer is a call whose last argument is its bytes. */
typedef struct value {
    enum {
        OTHER,
        MARK,
        NUMBER,
        BYTES
    } kind;
    int32_t number;
} value;

typedef struct machine {
    marrow_bytes rest;
    value *stack, *memory; /* Neither can outgrow the pickle's length. */
    size_t depth, remembered;
    float *numbers;
    int count, room;
} machine;

/* `number` receives the first four bytes, little-endian. */
static bool take_bytes(machine *m, size_t size, uint32_t *number)
{
    if (size > m->rest.size)
        return false;
    *number = 0;
    memcpy(number, m->rest.data, size < 4 ? size : 4);
    m->rest = (marrow_bytes){m->rest.data + size, m->rest.size - size};
    return true;
}

static bool skip_line(machine *m)
{
    uint32_t character = 0;
    while (character != '\n') {
        if (!take_bytes(m, 1, &character))
            return false;
    }
    return true;
}

static bool push(machine *m, value pushed)
{
    m->stack[m->depth++] = pushed;
    return true;
}

static bool append(machine *m, size_t first)
{
    for (size_t i = first; i < m->depth; i++) {
        if (m->stack[i].kind != NUMBER || m->count == m->room)
            return false;
        m->numbers[m->count++] = (float)m->stack[i].number;
    }
    m->depth = first;
    return true;
}

static bool close_mark(machine *m, effect closing)
{
    size_t first = m->depth;
    while (first && m->stack[first - 1].kind != MARK)
        first--;
    if (!first || (closing == APPEND_TO_MARK && !append(m, first)))
        return false;
    m->depth = first - 1;
    return closing == APPEND_TO_MARK || push(m, (value){OTHER, 0});
}

static bool combine(machine *m, size_t takes, effect combining)
{
    value last = m->stack[m->depth - 1];
    m->depth -= takes;
    if (last.kind != BYTES)
        return push(m, (value){OTHER, 0});
    return push(m, (value){combining == CALL ? NUMBER : BYTES, last.number});
}

static bool step(machine *m, uint8_t opcode)
{
    effect doing = OPCODES[opcode].effect;
    uint32_t operand, content;
    if (!take_bytes(m, OPCODES[opcode].operand, &operand) || m->depth < OPCODES[opcode].takes)
        return false;
    switch (doing) {
    case IGNORE:
        return true;
    case PUSH_OTHER:
    case PUSH_MARK:
        return push(m, (value){doing == PUSH_MARK ? MARK : OTHER, 0});
    case PUSH_NONE:
    case PUSH_NUMBER:
        return push(m, (value){NUMBER, doing == PUSH_NONE ? -1 : (int32_t)operand});
    case PUSH_TEXT:
    case PUSH_BYTES:
        return take_bytes(m, operand, &content) &&
               push(m, (value){doing == PUSH_BYTES ? BYTES : OTHER, (int32_t)content});
    case PUSH_GLOBAL: /* A line for the module, and one for the name. */
        skip_line(m);
        return skip_line(m) && push(m, (value){OTHER, 0});
    case COMBINE:
    case CALL:
        return combine(m, OPCODES[opcode].takes, doing);
    case COMBINE_TO_MARK:
    case APPEND_TO_MARK:
        return close_mark(m, doing);
    case APPEND:
        return append(m, m->depth - 1);
    case REMEMBER: /* Python numbers them in order. */
        if (!m->depth || (OPCODES[opcode].operand && operand != m->remembered))
            return false;
        m->memory[m->remembered++] = m->stack[m->depth - 1];
        return true;
    case RECALL:
        return operand < m->remembered && push(m, m->memory[operand]);
    default:
        return false;
    }
}

static marrow_status run(marrow_arena *scratch, machine *m)
{
    if (m->rest.size > 1024 + 64 * (size_t)m->room)
        return MARROW_BAD_INPUT;
    MARROW_ALLOCATE(scratch, m->stack, m->rest.size);
    MARROW_ALLOCATE(scratch, m->memory, m->rest.size);
    for (uint32_t opcode; take_bytes(m, 1, &opcode);) {
        if (OPCODES[opcode].effect == STOP)
            return m->count == m->room ? MARROW_OK : MARROW_BAD_INPUT;
        if (!step(m, (uint8_t)opcode))
            break;
    }
    return MARROW_BAD_INPUT;
}

marrow_status marrow_pickle_read(marrow_bytes pickle, int count, float *numbers)
{
    marrow_arena scratch = {0};
    marrow_status status =
        run(&scratch, &(machine){.rest = pickle, .numbers = numbers, .room = count});
    marrow_arena_release(&scratch);
    return status;
}

static uint8_t *put(uint8_t *at, const char *text, size_t size)
{
    memcpy(at, text, size);
    return at + size;
}

static uint8_t *put_number(uint8_t *at, int32_t number)
{
    return number < 0 ? put(at, "N", 1)
                      : put(put(at, "J", 1), (const char *)&number, sizeof number);
}

marrow_status marrow_pickle_write(marrow_arena *arena, const int *numbers, int count,
                                  marrow_bytes *pickle)
{
    /* _reconstruct(ndarray, (0,), b"b") with the state (1, (count,), dtype("O8"), False, [items]),
     * under the module name that NumPy 1 and 2 both know. */
    static const char OPENING[] =
        "\x80\3cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85"
        "C\1b\x87R(K\1";
    static const char TYPE[] = "\x85"
                               "cnumpy\ndtype\nX\2\0\0\0O8\x89\x88\x87R(K\3X\1\0\0\0|NNN"
                               "J\xFF\xFF\xFF\xFFJ\xFF\xFF\xFF\xFFK?tb\x89](";
    static const char CLOSING[] = "etb.";
    uint8_t *start;
    MARROW_ALLOCATE(arena, start,
                    sizeof OPENING + sizeof TYPE + sizeof CLOSING + 5 * ((size_t)count + 1));
    uint8_t *at = put_number(put(start, OPENING, sizeof OPENING - 1), count);
    at = put(at, TYPE, sizeof TYPE - 1);
    for (int i = 0; i < count; i++)
        at = put_number(at, numbers[i]);
    at = put(at, CLOSING, sizeof CLOSING - 1);
    *pickle = (marrow_bytes){start, (size_t)(at - start)};
    return MARROW_OK;
}
