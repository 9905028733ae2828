# A program's entry point: exit(main()).
    .globl mainCRTStartup
    .text
mainCRTStartup:
    subq $40, %rsp
    call main
    movl %eax, %ecx
    call exit
