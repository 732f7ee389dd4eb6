//! Finds what tells some demangled names from each other.

use super::structure::{Leaf, Stem, without_namespaces, words};
use hashbrown::HashMap;
use std::borrow::Cow;
use std::hash::Hash;

/// A name, or a list of template arguments, of up to this many bytes is shown whole.
const SHORT_ENOUGH: usize = 40;
/// Arguments of more bytes than this are still too long without their namespaces.
const HOPELESS: usize = 10 * SHORT_ENOUGH;
/// No name shows more leaves than this. The id tells the rest.
const MOST_LEAVES: usize = 24;

pub fn shorten_together(names: &[Cow<'_, str>]) -> Vec<String> {
    let stems: Vec<_> = names.iter().map(|name| Stem::of(name)).collect();
    let mut shown = vec![String::new(); names.len()];
    for family in groups(stems.iter().map(|stem| [stem.word, stem.member])) {
        let leaves: Vec<_> = family.iter().map(|&index| stems[index].leaves()).collect();
        for (&index, telling) in family.iter().zip(telling_leaves(&leaves)) {
            shown[index] = short_name(&names[index], &stems[index], &telling);
        }
    }
    // What is still alike differs in a namespace, a parameter or the number of a lambda.
    let mut alike = groups(shown.iter().map(String::as_str));
    alike.retain(|group| group.len() > 1);
    for group in alike {
        let leaves: Vec<_> = group.iter().map(|&index| words(&names[index])).collect();
        for (&index, telling) in group.iter().zip(telling_leaves(&leaves)) {
            if !telling.is_empty() {
                shown[index] += &format!(" ({})", telling.join(", "));
            }
        }
    }
    shown
}

/// Returns the indices of the keys that are equal, for each distinct key.
fn groups(keys: impl Iterator<Item = impl Eq + Hash>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (index, key) in keys.enumerate() {
        groups.entry(key).or_default().push(index);
    }
    groups.into_values().collect()
}

fn short_name(name: &str, stem: &Stem<'_>, telling: &[&str]) -> String {
    if name.len() <= SHORT_ENOUGH || stem.word.is_empty() {
        return name.into();
    }
    if stem.arguments.len() < HOPELESS {
        let arguments = without_namespaces(stem.arguments);
        if arguments.len() <= SHORT_ENOUGH {
            return stem.with_arguments(arguments.trim_end());
        }
    }
    let shown = match telling {
        [] => first_types(stem),
        _ => telling.into(),
    };
    if shown.is_empty() {
        return stem.with_arguments("…");
    }
    stem.with_arguments(&format!("…{}…", shown.join(", ")))
}

/// Without other names to compare it with, the types of a kernel's elements say most about it.
fn first_types<'n>(stem: &Stem<'n>) -> Vec<&'n str> {
    const MOST_TYPES: usize = 3;
    const SAYING_LITTLE: [&str; 6] = ["true", "false", "void", "int", "bool", "const"];
    let mut types = Vec::new();
    for leaf in stem.leaves().into_iter().filter(|leaf| !leaf.is_template) {
        let is_type =
            leaf.text.starts_with(char::is_alphabetic) && !SAYING_LITTLE.contains(&leaf.text);
        if is_type && types.len() < MOST_TYPES && !types.contains(&leaf.text) {
            types.push(leaf.text);
        }
    }
    types
}

/// Tells whether a name can be shown in this way, if some others are beside it.
pub fn may_be_shown_as(name: &str, shown: &str) -> bool {
    let stem = Stem::of(name);
    let mut telling = Vec::new();
    if let Some((_, rest)) = shown.split_once("<…") {
        let (listed, _) = rest.split_once("…>").unwrap_or_default();
        telling.extend(listed.split(", ").filter(|leaf| !leaf.is_empty()));
    }
    let leaves = stem.leaves();
    let has_leaf = |text: &&str| leaves.iter().any(|leaf| leaf.text == *text);
    let Some(rest) = shown.strip_prefix(&short_name(name, &stem, &telling)) else {
        return false;
    };
    let all_words = words(name);
    let has_word = |word: &Leaf<'_>| all_words.iter().any(|other| other.text == word.text);
    let has_suffix = rest.starts_with(" (") && words(rest).iter().all(has_word);
    telling.iter().all(has_leaf) && (rest.is_empty() || has_suffix)
}

/// What one of the names has at some place.
struct Cell<'n> {
    name: usize,
    text: &'n str,
}

/// Goes through the places from left to right, and keeps those that tell names apart which were
/// alike so far. Returns what each name has at them.
fn telling_leaves<'n>(names: &[Vec<Leaf<'n>>]) -> Vec<Vec<&'n str>> {
    let mut telling = vec![Vec::new(); names.len()];
    let mut classes = vec![0; names.len()];
    let mut class_sizes = vec![names.len()];
    for column in columns(names) {
        if !splits_a_class(&column, &classes, &class_sizes) {
            continue;
        }
        let mut new_classes = HashMap::new();
        for Cell { name, text } in column {
            let old = classes[name];
            let new = *new_classes.entry((old, text)).or_insert(class_sizes.len());
            class_sizes.resize(class_sizes.len().max(new + 1), 0);
            class_sizes[old] -= 1;
            class_sizes[new] += 1;
            classes[name] = new;
            if telling[name].len() < MOST_LEAVES {
                telling[name].push(text);
            }
        }
    }
    telling
}

/// Returns the cells of each place, in the order in which the places first appear.
fn columns<'n>(names: &[Vec<Leaf<'n>>]) -> Vec<Vec<Cell<'n>>> {
    let mut indices = HashMap::new();
    let mut columns: Vec<Vec<Cell<'n>>> = Vec::new();
    for (name, leaves) in names.iter().enumerate() {
        for &Leaf { place, text, .. } in leaves {
            let index = *indices.entry(place).or_insert(columns.len());
            columns.resize_with(columns.len().max(index + 1), Vec::new);
            if columns[index].last().is_none_or(|cell| cell.name != name) {
                columns[index].push(Cell { name, text });
            }
        }
    }
    columns
}

fn splits_a_class(column: &[Cell<'_>], classes: &[usize], class_sizes: &[usize]) -> bool {
    let mut texts = HashMap::new();
    let mut members = 0usize;
    let open = column
        .iter()
        .filter(|cell| class_sizes[classes[cell.name]] > 1);
    for cell in open {
        if *texts.entry(classes[cell.name]).or_insert(cell.text) != cell.text {
            return true;
        }
        members += 1;
    }
    // A name that lacks the place differs from one that has it.
    members < texts.into_keys().map(|class| class_sizes[class]).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short<const N: usize>(names: [&str; N]) -> Vec<String> {
        shorten_together(&names.map(Cow::from))
    }

    fn attention(element: &str, size: u32) -> String {
        let tile = format!("cute::tuple<cute::C<8>, cute::C<{size}> >");
        let kernel = format!("fmha::Forward<fmha::Shape<true>, lib::{element}*, {tile}, {tile}>");
        format!("compat::KernelFunctor<&void cutlass::device_kernel<{kernel} >(int), false>")
    }

    #[test]
    fn wrappers_go_and_only_the_arguments_that_differ_stay() {
        let names = [
            attention("e4m3", 256),
            attention("e4m3", 128),
            attention("half", 128),
        ];
        let expected = [
            "Forward<…e4m3, 256…>",
            "Forward<…e4m3, 128…>",
            "Forward<…half, 128…>",
        ];
        assert_eq!(short([&names[0], &names[1], &names[2]]), expected);
        assert_eq!(short([&names[0]]), ["Forward<…e4m3…>"]);
        assert!(may_be_shown_as(&names[0], expected[0]));
        assert!(!may_be_shown_as(&names[1], expected[0]));
    }

    #[test]
    fn a_lambda_goes_by_the_function_around_it() {
        let start = "void ns::launch<sycl::_V1::half, 2>(sycl::_V1::queue&, int)";
        let first = format!("{start}::{{lambda()#1}}::operator()() const::{{lambda(int)#1}}");
        let second = first.replace("(int)#1", "(int)#2");
        assert_eq!(short([&first]), ["launch<half, 2>"]);
        assert_eq!(
            short([&format!("{first}::Kernel")]),
            ["launch<half, 2>::Kernel"]
        );
        assert_eq!(
            short([&first, &second]),
            ["launch<half, 2> (#1)", "launch<half, 2> (#2)"]
        );
    }

    #[test]
    fn a_namespace_comes_back_where_nothing_else_differs() {
        let older = "library::kernels::generation::xe2::VeryLongNameOfKernel";
        let newer = older.replace("xe2", "xe3");
        let expected = ["VeryLongNameOfKernel (xe2)", "VeryLongNameOfKernel (xe3)"];
        assert_eq!(short([older, &newer]), expected);
    }

    #[test]
    fn a_short_name_stays_and_a_rounded_range_is_told_from_its_kernel() {
        let rounded = "sycl::_V1::detail::__pf_kernel_wrapper<ns::Sum<float> >";
        assert_eq!(
            short(["ns::Sum<float>", rounded]),
            ["ns::Sum<float>", "Sum<float> (rounded range)"]
        );
    }

    #[test]
    fn any_text_gives_some_name() {
        let pieces = [
            "<",
            ">",
            "(",
            ")",
            "{",
            "::",
            ":",
            ", ",
            "&",
            " ",
            "é",
            "KernelFunctor",
            "a",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let mut name = || -> String {
                (0..40)
                    .map(|_| pieces[random.usize(..pieces.len())])
                    .collect()
            };
            assert!(
                short([&name(), &name()])
                    .iter()
                    .all(|shown| !shown.is_empty())
            );
        }
    }
}
