"""Compiled inner loops.

Channels come last, so that the innermost loop is a run of SIMD vectors. A spectrum is frequencies
x (real, imaginary) x channels. Indices are unsigned where Numba's check for negative ones costs.
"""

import numpy as np

from heel.compiled import njit
from heel.types import Array

CELL_PX = 4
ORIENTATIONS = 12
CHANNELS = 16
"""The orientations, their sum, brightness and two of colour."""
COLOUR_BINS = 16**3

_kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
_f, _u = np.float32, np.uint64


@_kernel
def resample(image: Array, boxes: Array, width: int, height: int) -> Array:
    """A BGR patch for each x, y, w, h row, with the image's edge pixels repeated beyond it.

    Unlike `crops.crop`, it reads four pixels a sample at any size, and takes many boxes.
    """
    out = np.empty((len(boxes), height, width, 3), np.uint8)
    lines = image.reshape(len(image), -1)
    for n in range(len(boxes)):
        xs = _taps(boxes[n, 0], boxes[n, 2], width, image.shape[1])
        ys = _taps(boxes[n, 1], boxes[n, 3], height, image.shape[0])
        for y in range(height):
            above, below, down = lines[ys[y, 0]], lines[ys[y, 1]], ys[y, 2]
            up, line = _u(256) - down, out[n, y]
            for x in range(width):
                a, b, right = _u(3) * xs[x, 0], _u(3) * xs[x, 1], xs[x, 2]
                left = _u(256) - right
                for c in range(3):
                    top = left * above[a + _u(c)] + right * above[b + _u(c)]
                    bottom = left * below[a + _u(c)] + right * below[b + _u(c)]
                    line[x, c] = (up * top + down * bottom + _u(32768)) >> _u(16)
    return out


@_kernel
def _taps(start: float, length: float, count: int, limit: int) -> Array:
    """For each sample along one axis: two pixels, and the second one's weight out of 256."""
    taps = np.empty((count, 3), _u)
    step = length / count
    for i in range(count):
        centre = start + (i + 0.5) * step - 0.5
        if step < 2:
            first = np.floor(centre)
            second = first + 1
        else:  # Spread over the sample's footprint, against aliasing.
            first, second = np.floor(centre - step / 4 + 0.5), np.floor(centre + step / 4 + 0.5)
        taps[i, 0], taps[i, 1] = min(max(first, 0), limit - 1), min(max(second, 0), limit - 1)
        taps[i, 2] = 256 * (centre - first) / max(second - first, 1.0) + 0.5
    return taps


@_kernel
def describe(patches: Array) -> Array:
    """HOG and colour for each cell of each BGR patch: count x rows x columns x CHANNELS."""
    count, height, width, _ = patches.shape
    out = np.empty((count, height // CELL_PX, width // CELL_PX, CHANNELS), _f)
    planes = np.empty((3, height + 2, width + 2), _f)
    strips = np.empty((height // CELL_PX + 2, width + CELL_PX, CHANNELS), _f)
    for n in range(count):
        _split(patches[n], planes)
        _vote(planes, strips)
        _pool(strips, out[n])
        _normalise(out[n])
    return out


@_kernel
def _split(patch: Array, planes: Array) -> None:
    """One plane for each colour, with a border of one repeated pixel."""
    height, width, _ = patch.shape
    lines = patch.reshape(height, width * 3)
    for y in range(height + 2):
        source = lines[min(max(y - 1, 0), height - 1)]
        for c in range(3):
            line = planes[c, y]
            for x in range(width):
                line[x + 1] = source[3 * x + c]
            line[0], line[width + 1] = line[1], line[width]


@_kernel
def _vote(planes: Array, strips: Array) -> None:
    """Share each pixel's gradient between two orientations and two rows of cells.

    Channel ORIENTATIONS stands for a full turn, and the last three sum blue, green and red.
    """
    height, width = planes.shape[1] - 2, planes.shape[2] - 2
    strength, angle = np.empty(width, _f), np.empty(width, _f)
    strips.fill(0)
    for y in range(height):
        for x in range(width):
            dx, dy, best = _f(0), _f(0), _f(0)
            for c in range(3):
                gx = planes[c, y + 1, x + 2] - planes[c, y + 1, x]
                gy = planes[c, y + 2, x + 1] - planes[c, y, x + 1]
                power = gx * gx + gy * gy
                dx, dy = (gx if power > best else dx), (gy if power > best else dy)
                best = max(best, power)
            # A parabola gives the arctangent to a quarter of a degree, and vectorises.
            ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + _f(1e-6))
            turn = ratio * (_f(0.125) + _f(0.04345) * (_f(1) - ratio))
            turn = _f(0.25) - turn if abs(dy) > abs(dx) else turn
            turn = _f(0.5) - turn if dx < 0 else turn
            turn = _f(1) - turn if dy < 0 else turn
            strength[x], angle[x] = np.sqrt(best), min(turn, _f(0.9999)) * _f(ORIENTATIONS)
        row = (y + CELL_PX // 2) // CELL_PX
        down = _f(((y + CELL_PX // 2) % CELL_PX + 0.5) / CELL_PX)
        up = _f(1) - down
        above, below = strips[row, CELL_PX // 2 :], strips[row + 1, CELL_PX // 2 :]
        for x in range(width):
            low = np.uint32(angle[x])
            high = low + np.uint32(1)
            second = strength[x] * (angle[x] - _f(low))
            first = strength[x] - second
            above[x, low] += up * first
            above[x, high] += up * second
            below[x, low] += down * first
            below[x, high] += down * second
        own = strips[y // CELL_PX + 1, CELL_PX // 2 :]
        for x in range(width):
            for c in range(3):
                own[x, ORIENTATIONS + 1 + c] += planes[c, y + 1, x + 1]


@_kernel
def _pool(strips: Array, cells: Array) -> None:
    """Share each column of votes between the two nearest cells."""
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            cell, strip = cells[row, column], strips[row + 1, column * CELL_PX :]
            for c in range(cells.shape[2]):
                total = _f(0)
                for x in range(CELL_PX):
                    total += _f((x + 0.5) / CELL_PX) * (strip[x, c] + strip[2 * CELL_PX - 1 - x, c])
                cell[c] = total * _f(1 / CELL_PX**2)
            cell[0] += cell[ORIENTATIONS]


@_kernel
def _normalise(cells: Array) -> None:
    """Felzenszwalb's clipped contrast in each cell's four blocks, and opponent colours."""
    rows, columns, _ = cells.shape
    energy, norms = np.empty((rows, columns), _f), np.empty((rows + 1, columns + 1), _f)
    for row in range(rows):
        for column in range(columns):
            cell, total = cells[row, column], _f(0)
            for c in range(ORIENTATIONS // 2):
                total += (cell[c] + cell[c + ORIENTATIONS // 2]) ** 2
            energy[row, column] = total
    for row in range(rows + 1):
        above, below = energy[max(row - 1, 0)], energy[min(row, rows - 1)]
        for column in range(columns + 1):
            left, right = max(column - 1, 0), min(column, columns - 1)
            total = above[left] + above[right] + below[left] + below[right]
            norms[row, column] = _f(1) / np.sqrt(total + _f(1))
    for row in range(rows):
        for column in range(columns):
            cell = cells[row, column]
            blue, green, red = cell[-3], cell[-2], cell[-1]
            n0, n1 = norms[row, column], norms[row, column + 1]
            n2, n3 = norms[row + 1, column], norms[row + 1, column + 1]
            total, top = _f(0), _f(0.2)
            for c in range(ORIENTATIONS):
                v = cell[c]
                cell[c] = min(v * n0, top) + min(v * n1, top) + min(v * n2, top) + min(v * n3, top)
                total += cell[c]
            # These factors bring each channel to about the spread of one orientation.
            light = blue + green + red
            shade = _f(1) / (light + _f(60))  # In the dark, hue is noise.
            cell[-4] = total * _f(0.15)
            cell[-3] = light * _f(1 / 765) - _f(0.5)
            cell[-2] = _f(3) * (red - green) * shade
            cell[-1] = _f(1.7) * (red + green - _f(2) * blue) * shade


@_kernel
def colour_bins(patch: Array) -> Array:
    """The histogram bin of every second pixel, each way."""
    out = np.empty((patch.shape[0] // 2, patch.shape[1] // 2), np.intp)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            pixel = patch[2 * y, 2 * x]
            out[y, x] = (pixel[0] >> 4 << 8) | (pixel[1] >> 4 << 4) | (pixel[2] >> 4)
    return out


@_kernel
def taper(cells: Array, down: Array, across: Array) -> Array:
    """The cells under the window `down` x `across`, less each channel's mean under that window."""
    rows, columns, channels = cells.shape
    out, sums, weight = np.empty(cells.shape, _f), np.zeros(channels, _f), _f(1e-6)
    for row in range(rows):
        for column in range(columns):
            window = down[row] * across[column]
            weight += window
            for c in range(channels):
                sums[c] += window * cells[row, column, c]
    for row in range(rows):
        for column in range(columns):
            window = down[row] * across[column]
            for c in range(channels):
                out[row, column, c] = window * (cells[row, column, c] - sums[c] / weight)
    return out


@_kernel
def correlate(filter_: Array, sample: Array) -> Array:
    """The spectrum of the filter's response to the sample, summed over channels."""
    out = np.empty((len(sample), 2, 1), _f)
    for k in range(len(sample)):
        real, imaginary = _f(0), _f(0)
        for c in range(sample.shape[2]):
            real += filter_[k, 0, c] * sample[k, 0, c] + filter_[k, 1, c] * sample[k, 1, c]
            imaginary += filter_[k, 0, c] * sample[k, 1, c] - filter_[k, 1, c] * sample[k, 0, c]
        out[k, 0, 0], out[k, 1, 0] = real, imaginary
    return out


@_kernel
def blend(covariance: Array, wanted: Array, sample: Array, label: Array, rate: float) -> None:
    """Move the normal equations toward those of one sample: x x^H, and x conj(label)."""
    new, old, channels = _f(rate), _f(1 - rate), sample.shape[2]
    for k in range(len(sample)):
        for i in range(channels):
            a, b = new * sample[k, 0, i], new * sample[k, 1, i]
            wanted[k, 0, i] = old * wanted[k, 0, i] + a * label[k].real + b * label[k].imag
            wanted[k, 1, i] = old * wanted[k, 1, i] + b * label[k].real - a * label[k].imag
            for j in range(channels):
                c, d = sample[k, 0, j], sample[k, 1, j]
                covariance[k, i, 0, j] = old * covariance[k, i, 0, j] + a * c + b * d
            for j in range(channels):
                c, d = sample[k, 0, j], sample[k, 1, j]
                covariance[k, i, 1, j] = old * covariance[k, i, 1, j] + b * c - a * d


@_kernel
def multiply(covariance: Array, spectrum: Array) -> Array:
    """Each frequency's matrix times its vector."""
    out = np.empty(spectrum.shape, _f)
    for k in range(len(spectrum)):
        for i in range(CHANNELS):
            real, imaginary = _f(0), _f(0)
            for j in range(spectrum.shape[2]):
                a, b = covariance[k, i, 0, j], covariance[k, i, 1, j]
                real += a * spectrum[k, 0, j] - b * spectrum[k, 1, j]
                imaginary += a * spectrum[k, 1, j] + b * spectrum[k, 0, j]
            out[k, 0, i], out[k, 1, i] = real, imaginary
    return out
