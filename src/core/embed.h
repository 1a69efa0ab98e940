/* Has the assembler include a file, as the bytes from marrow_NAME_start to marrow_NAME_end. */
#ifndef MARROW_CORE_EMBED_H
#define MARROW_CORE_EMBED_H

#if defined(__APPLE__)
#define MARROW_EMBED_SECTION ".const_data"
#define MARROW_EMBED_LABEL(name) "_" name ":\n"
#else
#define MARROW_EMBED_SECTION ".section .rodata"
#define MARROW_EMBED_LABEL(name) name ":\n"
#endif

// clang-format off
#define MARROW_EMBED(name, path)                                                                   \
    __asm__(MARROW_EMBED_SECTION "\n.balign 16\n"                                                  \
            MARROW_EMBED_LABEL("marrow_" #name "_start") ".incbin \"" path "\"\n"                  \
            MARROW_EMBED_LABEL("marrow_" #name "_end") ".byte 0\n.text\n");                        \
    extern const unsigned char marrow_##name##_start[], marrow_##name##_end[]
// clang-format on

#endif
