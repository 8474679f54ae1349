/* For scripts/build-static. With `panic = "abort"` nothing reads the tables that unwind Rust's frames. */
SECTIONS { /DISCARD/ : { *.rcgu.o(.eh_frame) } } INSERT AFTER .text;
