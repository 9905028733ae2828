# The few symbols that Microsoft's C runtime would link into a binary. Enough for a test under Wine; never ship it.
    .globl _DllMainCRTStartup, _fltused, _tls_index, _tls_used, "??_7type_info@@6B@"

    .text
_DllMainCRTStartup:
    movl $1, %eax
    ret

    .bss
    .p2align 3
"??_7type_info@@6B@":               # Rust's panic record points at this vtable and never calls through it.
    .zero 8
_fltused:
    .zero 4
_tls_index:
    .zero 4

# The linker sorts sections by the text after `$`, so these labels bracket all thread-local data and all callbacks.
    .section .tls, "dw"
thread_data_begin:
    .byte 0
    .section .tls$ZZZ, "dw"
thread_data_end:
    .byte 0
    .section .CRT$XLA, "dr"
    .p2align 3
    .quad 0
thread_callbacks:
    .section .CRT$XLZ, "dr"
    .p2align 3
    .quad 0

    .section .rdata, "dr"
    .p2align 3
_tls_used:                          # IMAGE_TLS_DIRECTORY64
    .quad thread_data_begin, thread_data_end, _tls_index, thread_callbacks
    .long 0, 0
