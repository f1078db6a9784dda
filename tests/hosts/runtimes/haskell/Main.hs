import Control.Concurrent
import Control.Exception
import Control.Monad
import System.Environment
import System.Mem

main :: IO ()
main = do
  results <- forM [1 .. 4] $ \n -> do
    result <- newEmptyMVar
    _ <- forkIO $ putMVar result $! length (show (product [1 .. 2000 * n :: Integer]))
    return result
  mapM takeMVar results >>= print
  performGC
  try (evaluate (1 `div` 0 :: Int)) >>= either (\e -> print (e :: ArithException)) print
  getArgs >>= print
