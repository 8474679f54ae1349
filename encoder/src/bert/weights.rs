//! A model's tensors, left in their mapped file, and an adapter's changes to them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

pub struct Weights {
    file: Mmap,
    tensors: HashMap<String, Tensor>,
}

struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    /// Where it starts in the file.
    offset: usize,
    delta: Option<Vec<f32>>,
    updates: Vec<LowRank>,
}

/// Stands for the matrix `up` times `down`, which is never formed.
pub struct LowRank {
    pub rank: usize,
    pub down: Vec<f32>,
    pub up: Vec<f32>,
}

impl Weights {
    /// Checks that each of `wanted` is there with its shape. No other name may be asked for later.
    pub fn map(path: &Path, wanted: Vec<(String, Vec<usize>)>) -> Result<Self> {
        ensure!(path.is_file(), "there is no such file");
        // SAFETY: the file must not change while it is mapped. A download replaces it by renaming.
        #[allow(unsafe_code)]
        let file = unsafe { Mmap::map(&File::open(path)?)? };
        let (header_size, header) = SafeTensors::read_metadata(&file)?;
        let mut tensors = HashMap::new();
        for (name, shape) in wanted {
            let find =
                |name: &str| header.info(name).or_else(|| header.info(&format!("bert.{name}")));
            let info = find(&name).or_else(|| find(&older_name(&name)));
            let info = info.with_context(|| format!("it has no {name}"))?;
            check(&name, info.dtype, &info.shape, &shape)?;
            let offset = size_of::<u64>() + header_size + info.data_offsets.0;
            let tensor =
                Tensor { dtype: info.dtype, shape, offset, delta: None, updates: Vec::new() };
            tensors.insert(name, tensor);
        }
        Ok(Self { file, tensors })
    }

    pub fn all(&self, name: &str) -> Cow<'_, [f32]> {
        let tensor = &self.tensors[name];
        self.values(tensor, 0..tensor.shape.iter().product())
    }

    pub fn row(&self, name: &str, row: usize) -> Cow<'_, [f32]> {
        let tensor = &self.tensors[name];
        self.values(tensor, row * tensor.shape[1]..(row + 1) * tensor.shape[1])
    }

    pub fn updates(&self, name: &str) -> &[LowRank] {
        &self.tensors[name].updates
    }

    fn values(&self, tensor: &Tensor, range: Range<usize>) -> Cow<'_, [f32]> {
        let size = tensor.dtype.bitsize() / 8;
        let bytes = &self.file[tensor.offset..][range.start * size..range.end * size];
        let mut values = floats(tensor.dtype, bytes);
        if let Some(delta) = &tensor.delta {
            values
                .to_mut()
                .iter_mut()
                .zip(&delta[range])
                .for_each(|(value, delta)| *value += delta);
        }
        values
    }

    pub fn adapt(&mut self, adapter: &[u8]) -> Result<()> {
        let adapter = SafeTensors::deserialize(adapter)?;
        for (name, view) in adapter.iter().filter(|(name, _)| !name.starts_with("head.")) {
            let read = |view: &TensorView, shape: &[usize]| {
                check(name, view.dtype(), view.shape(), shape)?;
                anyhow::Ok(floats(view.dtype(), view.data()).into_owned())
            };
            let unknown = || format!("{name} belongs to no tensor");
            match name.rsplit_once('.') {
                Some((target, "delta")) => {
                    let tensor = self.tensors.get_mut(target).with_context(unknown)?;
                    let mut delta = read(&view, &tensor.shape)?;
                    let earlier = tensor.delta.iter().flatten();
                    delta.iter_mut().zip(earlier).for_each(|(delta, earlier)| *delta += earlier);
                    tensor.delta = Some(delta);
                }
                Some((layer, "lora_a")) => {
                    let tensor = self.tensors.get_mut(&format!("{layer}.weight"));
                    let tensor =
                        tensor.filter(|_| layer.starts_with("encoder.")).with_context(unknown)?;
                    let (&[outputs, inputs], &[rank @ (1..), _]) =
                        (&tensor.shape[..], view.shape())
                    else {
                        bail!("{name} is not a matrix for a linear layer");
                    };
                    let up = read(&adapter.tensor(&format!("{layer}.lora_b"))?, &[outputs, rank])?;
                    tensor.updates.push(LowRank { rank, down: read(&view, &[rank, inputs])?, up });
                }
                Some((layer, "lora_b")) => drop(adapter.tensor(&format!("{layer}.lora_a"))?),
                _ => bail!(unknown()),
            }
        }
        Ok(())
    }
}

/// As in checkpoints that came from TensorFlow.
fn older_name(name: &str) -> String {
    name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
}

fn check(name: &str, dtype: Dtype, shape: &[usize], wanted: &[usize]) -> Result<()> {
    let is_float = matches!(dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16);
    ensure!(is_float, "{name} is {dtype}, and only F32, F16 and BF16 are supported");
    ensure!(shape == wanted, "{name} has the shape {shape:?}, not {wanted:?}");
    Ok(())
}

/// Aligned `f32`, which is the usual case, is not copied.
fn floats(dtype: Dtype, bytes: &[u8]) -> Cow<'_, [f32]> {
    let halves = || bytes.as_chunks().0.iter().copied();
    match (dtype, bytemuck::try_cast_slice(bytes)) {
        (Dtype::F16, _) => halves().map(f16::from_le_bytes).collect::<Vec<_>>().to_f32_vec().into(),
        (Dtype::BF16, _) => halves().map(|half| bf16::from_le_bytes(half).to_f32()).collect(),
        (_, Ok(values)) if cfg!(target_endian = "little") => Cow::Borrowed(values),
        _ => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
    }
}
