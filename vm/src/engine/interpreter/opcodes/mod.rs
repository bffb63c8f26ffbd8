//! The list of opcodes, from which both dispatch loops are made.

mod arithmetic;
mod born;
mod branches;
mod calls;
mod control;
mod loops;
mod moves;
mod observed;
mod operands;
mod passing;
mod reads;
mod writes;

pub mod bodies {
    pub use super::arithmetic::*;
    pub use super::born::*;
    pub use super::branches::*;
    pub use super::calls::*;
    pub use super::control::*;
    pub use super::loops::*;
    pub use super::moves::*;
    pub use super::observed::*;
    pub use super::operands::*;
    pub use super::passing::*;
    pub use super::reads::*;
    pub use super::writes::*;
}

/// Defines a [`Body`](super::state::Body) for each function-like item.
macro_rules! define_bodies {
    ($(
        $(#[$doc:meta])*
        $name:ident $(<$($parameter:ident: $bound:path),*>)? ($state:ident) $block:block
    )*) => {$(
        $(#[$doc])*
        pub struct $name $(<$($parameter),*>(std::marker::PhantomData<($($parameter,)*)>))?;

        impl $(<$($parameter: $bound),*>)? $crate::engine::interpreter::state::Body
            for $name $(<$($parameter),*>)?
        {
            #[inline(always)]
            fn run($state: &mut $crate::engine::interpreter::state::State) -> Flow $block
        }
    )*};
}

/// Passes `Opcode = Body` for every opcode to a macro.
///
/// In names, the operands are registers unless said otherwise: `AddInteger` adds a constant on
/// the right, and `IntegerLess` has one on the left. `Unless` jumps when the test fails.
/// `Last` is the result of the op before.
macro_rules! for_each_opcode {
    ($consumer:ident) => {
        $consumer! {
            Nop = Nop,
            Move = Move,
            LoadNil = LoadNil,
            LoadConstant = LoadConstant,
            GetUpvalue = GetUpvalue,
            SetUpvalue = SetUpvalue,
            Closure = Closure,
            Close = Close,
            ToBeClosed = ToBeClosed,
            Vararg = Vararg,
            VarargPrepare = VarargPrepare,

            GetField = GetField<B>,
            GetFieldSearch = GetFieldSearch<B>,
            GetUpvalueField = GetField<UpvalueB>,
            GetUpvalueFieldSearch = GetFieldSearch<UpvalueB>,
            GetMethod = GetMethod,
            GetMethodSearch = GetMethodSearch,
            GetIndex = GetIndex<C>,
            GetIndexEntry = GetEntry<C>,
            GetIndexSearch = GetIndexSearch<C>,
            GetInteger = GetIndex<Integer>,
            GetIntegerEntry = GetEntry<Integer>,
            GetIntegerSearch = GetIndexSearch<Integer>,
            SetField = SetField<B>,
            AddField = AddField<B>,
            SetFieldSearch = SetFieldSearch<B>,
            SetUpvalueField = SetField<UpvalueB>,
            AddUpvalueField = AddField<UpvalueB>,
            SetUpvalueFieldSearch = SetFieldSearch<UpvalueB>,
            SetIndex = SetIndex<C>,
            SetIndexEntry = SetEntry<C>,
            SetNameEntry = SetEntry<Name>,
            SetInteger = SetIndex<Integer>,
            SetIntegerEntry = SetEntry<Integer>,
            NewTable = NewTable,
            NewLargeTable = NewLargeTable,
            InitField = InitField,
            SetList = SetList<Fixed>,
            SetListOpen = SetList<Open>,
            DataPrepare = DataPrepare,
            DataLoop = DataLoop,

            Add = Binary<Add, B, C>,
            AddInteger = Binary<Add, B, Integer>,
            AddFloat = Binary<Add, B, Float>,
            Subtract = Binary<Subtract, B, C>,
            SubtractInteger = Binary<Subtract, B, Integer>,
            SubtractFloat = Binary<Subtract, B, Float>,
            NumberSubtract = Binary<Subtract, Number, B>,
            Multiply = Binary<Multiply, B, C>,
            MultiplyInteger = Binary<Multiply, B, Integer>,
            MultiplyFloat = Binary<Multiply, B, Float>,
            Divide = Binary<Divide, B, C>,
            DivideFloat = Binary<Divide, B, Float>,
            FloatDivide = Binary<Divide, Float, B>,
            FloorDivide = Binary<FloorDivide, B, C>,
            FloorDivideInteger = Binary<FloorDivide, B, Integer>,
            FloorDivideFloat = Binary<FloorDivide, B, Float>,
            NumberFloorDivide = Binary<FloorDivide, Number, B>,
            Modulo = Binary<Modulo, B, C>,
            ModuloInteger = Binary<Modulo, B, Integer>,
            ModuloFloat = Binary<Modulo, B, Float>,
            NumberModulo = Binary<Modulo, Number, B>,
            Power = Binary<Power, B, C>,
            PowerFloat = Binary<Power, B, Float>,
            FloatPower = Binary<Power, Float, B>,
            BitAnd = Binary<BitAnd, B, C>,
            BitAndInteger = Binary<BitAnd, B, Integer>,
            BitAndFloat = Binary<BitAnd, B, Float>,
            BitOr = Binary<BitOr, B, C>,
            BitOrInteger = Binary<BitOr, B, Integer>,
            BitOrFloat = Binary<BitOr, B, Float>,
            BitXor = Binary<BitXor, B, C>,
            BitXorInteger = Binary<BitXor, B, Integer>,
            BitXorFloat = Binary<BitXor, B, Float>,
            ShiftLeft = Binary<ShiftLeft, B, C>,
            ShiftLeftBits = Binary<ShiftLeft, B, Bits>,
            ShiftLeftNumber = Binary<ShiftLeft, B, Number>,
            NumberShiftLeft = Binary<ShiftLeft, Number, B>,
            ShiftRight = Binary<ShiftRight, B, C>,
            ShiftRightBits = Binary<ShiftRight, B, Bits>,
            ShiftRightNumber = Binary<ShiftRight, B, Number>,
            NumberShiftRight = Binary<ShiftRight, Number, B>,
            LastAdd = Binary<Add, Last<B>, C>,
            AddLast = Binary<Add, B, Last<C>>,
            LastAddFloat = Binary<Add, Last<B>, Float>,
            LastSubtract = Binary<Subtract, Last<B>, C>,
            SubtractLast = Binary<Subtract, B, Last<C>>,
            LastMultiply = Binary<Multiply, Last<B>, C>,
            MultiplyLast = Binary<Multiply, B, Last<C>>,
            LastMultiplyFloat = Binary<Multiply, Last<B>, Float>,
            LastDivide = Binary<Divide, Last<B>, C>,
            DivideLast = Binary<Divide, B, Last<C>>,
            Negate = Negate,
            BitNot = BitNot,
            Not = Not,
            Length = Length,
            Concat = Concat,

            Jump = Jump,
            JumpBack = JumpBack,
            IfTrue = Test<If>,
            UnlessTrue = Test<Unless>,
            IfTag = HasTag<If>,
            UnlessTag = HasTag<Unless>,
            IfString = IsString<If>,
            UnlessString = IsString<Unless>,
            IfEqual = Equal<If>,
            UnlessEqual = Equal<Unless>,
            IfEqualInteger = EqualNumber<If, Integer>,
            UnlessEqualInteger = EqualNumber<Unless, Integer>,
            IfEqualFloat = EqualNumber<If, Float>,
            UnlessEqualFloat = EqualNumber<Unless, Float>,
            IfLess = OrderRegisters<If, Less>,
            UnlessLess = OrderRegisters<Unless, Less>,
            IfLessInteger = Order<If, Less, A, Integer>,
            UnlessLessInteger = Order<Unless, Less, A, Integer>,
            IfLessFloat = Order<If, Less, A, Float>,
            UnlessLessFloat = Order<Unless, Less, A, Float>,
            IfIntegerLess = Order<If, Less, Integer, A>,
            UnlessIntegerLess = Order<Unless, Less, Integer, A>,
            IfFloatLess = Order<If, Less, Float, A>,
            UnlessFloatLess = Order<Unless, Less, Float, A>,
            IfAtMost = OrderRegisters<If, AtMost>,
            UnlessAtMost = OrderRegisters<Unless, AtMost>,
            IfAtMostInteger = Order<If, AtMost, A, Integer>,
            UnlessAtMostInteger = Order<Unless, AtMost, A, Integer>,
            IfAtMostFloat = Order<If, AtMost, A, Float>,
            UnlessAtMostFloat = Order<Unless, AtMost, A, Float>,
            IfIntegerAtMost = Order<If, AtMost, Integer, A>,
            UnlessIntegerAtMost = Order<Unless, AtMost, Integer, A>,
            IfFloatAtMost = Order<If, AtMost, Float, A>,
            UnlessFloatAtMost = Order<Unless, AtMost, Float, A>,

            ForPrepare = ForPrepare,
            ForLoop = ForLoop,
            FloatLoop = FloatLoop,
            IteratorPrepare = IteratorPrepare,
            IteratorCall = IteratorCall,
            IteratorNext = IteratorNext,
            IteratorCallPlainly = IteratorCallPlainly,
            IteratorLoop = IteratorLoop,

            Call = Call<Fixed>,
            CallOpen = Call<Open>,
            CallNative = CallNative<Fixed>,
            CallNativeOpen = CallNative<Open>,
            TailCall = TailCall<Fixed>,
            TailCallOpen = TailCall<Open>,
            ReturnNone = ReturnNone,
            ReturnOne = ReturnOne,
            Return = Return<Fixed>,
            ReturnOpen = Return<Open>,
            CloseAndReturnNone = CloseAnd<ReturnNone>,
            CloseAndReturnOne = CloseAnd<ReturnOne>,
            CloseAndReturn = CloseAnd<Return<Fixed>>,
            CloseAndReturnOpen = CloseAnd<Return<Open>>,

            Lower = Lower,
            Finish = Finish,
            FinishStore = FinishStore,
            FinishDiscard = FinishDiscard,
            FinishBranch = FinishBranch,
            FinishClose = FinishClose,
            Leave = Leave,
            Marked = Marked,
            Guarded = Guarded,
            Traced = Traced,
            ScopeExit = ScopeExit,
            FollowedStore = FollowedStore,
            FollowedField = FollowedField<B>,
            FollowedUpvalueField = FollowedField<UpvalueB>,
            FollowedGlobal = FollowedGlobal,
            FollowedInteger = FollowedInteger,
            FollowedLink = FollowedLink<B>,
            FollowedUpvalueLink = FollowedLink<UpvalueB>,
            FollowedInitLink = FollowedInitLink,
            FollowedIndex = FollowedIndex,
            FollowedEntry = FollowedEntry,
            PassingField = PassingField,
            PassingAnyField = PassingAnyField,
            PassingInteger = PassingInteger,
            PassingIndex = PassingIndex,
            PassingItem = PassingItem,
            PassingAnyIndex = PassingAnyIndex,
            PassingList = PassingList<Fixed>,
            PassingListOpen = PassingList<Open>,
            PassingInit = PassingInit,
            BornInit = BornInit,
            BornList = BornList,
            BornItem = BornItem,
            BornInteger = BornInteger,
            FollowedOwnIndex = FollowedOwnIndex,
            HotOwnIndex = HotOwnIndex,
            BornOwnIndex = BornOwnIndex,
            BornAnyOwnIndex = BornAnyOwnIndex,
            FollowedList = FollowedList,
            FinishDiverted = FinishDiverted,
            Named = Named,
            WaryLoop = WaryLoop,
        }
    };
}

/// Passes a macro the pairs of opcodes that get a handler of their own: any of the first group,
/// then any of the second. They are the most frequent in real programs.
#[cfg(threaded_dispatch)]
macro_rules! for_each_pair {
    ($consumer:ident) => {
        $consumer! {
            [
                Move LoadConstant GetUpvalue GetField GetUpvalueField GetMethod GetIndex GetInteger
                SetField SetIndex InitField Add AddInteger Subtract SubtractInteger Multiply Length
                UnlessTrue IfTrue UnlessString UnlessLess UnlessAtMost LastAdd AddLast
            ] then [
                Move LoadConstant GetUpvalue GetField GetUpvalueField GetMethod GetIndex
                SetField SetIndex Add AddInteger Subtract SubtractInteger Multiply
                UnlessTrue IfTrue UnlessString UnlessLess UnlessLessInteger UnlessEqual
                Jump JumpBack ForLoop Call ReturnOne ReturnNone
            ]
            [Move LoadConstant GetField GetInteger InitField NewTable] then [InitField GetInteger TailCall Length]
            [Move LoadConstant GetField GetIndex Add AddInteger] then [FollowedIndex]
            [FollowedIndex] then [Move LoadConstant GetField GetIndex AddInteger JumpBack ForLoop]
            [Move LoadConstant GetField SetIndex Add AddInteger Subtract SubtractInteger] then [FollowedField PassingField]
            [FollowedField PassingField] then [Move LoadConstant GetField ForLoop ReturnOne ReturnNone]
            [Move LoadConstant GetField InitField NewTable] then [BornInit]
            [Move GetField Add AddInteger] then [FollowedGlobal PassingIndex PassingItem BornItem BornList]
            [FollowedGlobal PassingIndex PassingItem BornItem BornList] then [Move LoadConstant ForLoop]
            [Move GetUpvalue GetUpvalueField] then [FollowedInitLink]
            [NewTable] then [FollowedOwnIndex BornOwnIndex]
            [FollowedOwnIndex BornOwnIndex] then [Move Call TailCall]
            [BornInit] then [Move LoadConstant GetUpvalue GetField InitField FollowedField]
            [NewTable Nop] then [Move LoadConstant GetUpvalue GetField]
            [Add Multiply MultiplyFloat] then [MultiplyFloat UnlessFloatLess]
            [Add Subtract Multiply MultiplyFloat LastAdd LastSubtract LastMultiply MultiplyLast LastMultiplyFloat] then [
                LastAdd AddLast LastSubtract SubtractLast LastMultiply MultiplyLast LastMultiplyFloat
            ]
            [LastSubtract SubtractLast LastMultiply MultiplyLast] then [Move GetField GetIndex SetField SetIndex]
            [Move LoadConstant GetUpvalue AddInteger SubtractInteger] then [SetUpvalue]
            [BitAnd BitAndInteger BitOr BitXor ShiftLeftBits ShiftRightBits] then [Add AddInteger Move GetIndex SetIndex]
            [Add LastAdd Move GetIndex BitAnd BitAndInteger BitOr BitXor ShiftLeftBits ShiftRightBits] then [
                BitAnd BitAndInteger BitOr BitXor ShiftLeftBits ShiftRightBits
            ]
        }
    };
}

macro_rules! define_opcode {
    ($($name:ident = $body:ty,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode { $($name),* }
    };
}

for_each_opcode!(define_opcode);

use define_bodies;
pub(super) use for_each_opcode;
#[cfg(threaded_dispatch)]
pub(super) use for_each_pair;
