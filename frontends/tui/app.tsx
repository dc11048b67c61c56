import { isDeepStrictEqual } from 'node:util'
import { useApp } from 'ink'
import { memo, type ReactNode, useCallback, useState, useSyncExternalStore } from 'react'
import { listConversations } from '../../core/session.ts'
import { appButtons, helpPage, pickerPage, welcomePage } from './app-pages.ts'
import { bodyColumns, bodyRows } from './components/frame.tsx'
import type { Follower } from './follower.ts'
import { useWindowSize } from './hooks/use-window-size.ts'
import type { Page } from './page.ts'
import { Screen, type ScreenProps } from './screen.tsx'

type AppProps = { follower: Follower } & Pick<ScreenProps, 'flushSync'>

/** Ink goes through every cell of the terminal for each render, and many changes leave the page as it was. */
const ScreenIfChanged = memo(Screen, isDeepStrictEqual)

/** Chooses the page to show, and does what its buttons ask. */
export function App({ follower, flushSync }: AppProps): ReactNode {
  useSyncExternalStore(follower.subscribe, () => follower.version)
  const { exit } = useApp()
  const size = useWindowSize()
  const [overlay, setOverlay] = useState<Page>()

  const send = useCallback<ScreenProps['send']>(
    (action, treeId) => {
      const { conversation, controller } = follower.current ?? {}
      setOverlay(shown => (action.type === 'help' && shown !== helpPage ? helpPage : undefined))
      switch (action.type) {
        case 'help':
        case 'dismiss':
          break
        case 'quit':
        case 'demo':
          exit(action.type)
          break
        case 'conversations':
          follower.showingErrors(() =>
            setOverlay(pickerPage(listConversations(follower.cwd), conversation?.session, Date.now())),
          )
          break
        case 'switch':
          follower.switchTo(action.session)
          break
        default:
          void controller?.act(action, treeId)
      }
    },
    [follower, exit],
  )

  const { conversation, controller } = follower.current ?? {}
  const header = { title: conversation?.title ?? '', banner: process.env.DTREE_BANNER, buttons: appButtons }
  const page =
    overlay ?? controller?.view(bodyColumns(size.columns), bodyRows(size, header)) ?? welcomePage(follower.problem)
  return <ScreenIfChanged header={header} page={page} size={size} send={send} flushSync={flushSync} />
}
