//! What holds of every source: dumping loses nothing, and an error in its start is its error.

use moonstep_compiler::{Budget, Proto, binary, compile};

/// Checks that a function, and each inside it, loads from its binary chunks as the same code.
pub fn check_dumps(proto: &Proto) {
    for strips in [false, true] {
        let chunk = binary::dump(proto, b"=name", strips, Budget::default()).unwrap();
        let loaded = binary::load(&chunk, Budget::default()).unwrap();
        assert_same(proto, &loaded.main, strips);
        let again = binary::dump(&loaded.main, loaded.name, strips, Budget::default());
        assert_eq!(again.unwrap(), chunk);
    }
    proto.children.iter().for_each(|child| check_dumps(child));
}

fn assert_same(original: &Proto, loaded: &Proto, strips: bool) {
    // As text, a NaN equals itself and the two zeros differ.
    let code = |proto: &Proto| {
        let captures = proto.children.iter().flat_map(|child| &child.upvalues);
        let captures: Vec<_> = captures.map(|upvalue| upvalue.capture).collect();
        let shape = (proto.parameters, proto.is_vararg, proto.frame_size);
        let counts = (proto.upvalues.len(), proto.children.len());
        let lines = (proto.first_line, proto.last_line);
        let code = (&proto.instructions, &proto.constants);
        format!("{:?}", (code, captures, shape, counts, lines))
    };
    let debug_information = |proto: &Proto| {
        let upvalues: Vec<_> = proto.upvalues.iter().map(|upvalue| &upvalue.name).collect();
        let places = (&proto.positions, &proto.stop_points);
        format!("{:?}", (&proto.name, upvalues, &proto.locals, places))
    };
    assert_eq!(code(loaded), code(original));
    assert_eq!(loaded.is_stripped, strips || original.is_stripped);
    if !strips {
        assert_eq!(debug_information(loaded), debug_information(original));
    }
    for (original, loaded) in original.children.iter().zip(&loaded.children) {
        assert_same(original, loaded, strips);
    }
}

/// If the first `length` bytes have a final error, checks that it is the whole source's, and says so.
pub fn check_start(source: &[u8], length: usize) -> bool {
    let error = compile(&source[..length]).err();
    let error = error.filter(|error| error.is_final());
    error
        .map(|error| assert_eq!(compile(source).err(), Some(error)))
        .is_some()
}
