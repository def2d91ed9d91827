import type { Handler } from 'skillbus';

interface Input {
  products: { name: string; sold: number; available: number }[];
}

interface Output {
  text: string;
  running_low: string[];
}

const summariseSales: Handler<Input, Output> = ({ products }) => {
  const total = products.reduce((sum, { sold }) => sum + sold, 0);
  const best = products.reduce((a, b) => (b.sold > a.sold ? b : a));
  return {
    text: `${total} units were sold. The best seller was ${best.name}.`,
    running_low: products.filter(({ sold, available }) => available < sold).map(({ name }) => name),
  };
};

export default summariseSales;
